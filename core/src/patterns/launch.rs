//! What every pattern does before a backend is called.

use einkorn_frontend::{NonFinite, ParallelPattern};

use crate::capture::Capture;
use crate::policy::Point;
use crate::space::{Arguments, Backing, Domain, Launch, Plan, Usage, ViewArgument};
use crate::view::{NO_IDENTITY, scratch_layout};
use crate::{Error, ErrorKind, Policy, Result, Space};

/// The most bytes that a team's scratch may take, on every space.
const MOST_SCRATCH_BYTES: usize = 1 << 40;

/// The plan of a launch with these captures, or why the lowering refuses it.
#[inline]
pub(super) fn plan_of<I: Point, C: Capture>(
    _captures: &C,
    pattern: ParallelPattern,
    non_finite: NonFinite,
) -> &'static Result<Plan, String> {
    Plan::find((typeid::of::<(C, I)>(), non_finite), C::ty, I::ARGUMENT, pattern)
}

impl Space {
    #[inline]
    pub(super) fn prepare<'a, P: Policy, C: Capture>(
        &self,
        label: &'a str,
        policy: P,
        captures: &'a C,
        pattern: ParallelPattern,
    ) -> Result<Launch<'a>> {
        let arguments = Arguments::of(captures);
        let plan = plan_of::<P::Index, C>(captures, pattern, self.non_finite);
        self.check(label, policy.domain(), plan, arguments, &pattern)
    }

    fn check<'a>(
        &self,
        label: &'a str,
        domain: Result<Domain, String>,
        plan: &'static Result<Plan, String>,
        mut arguments: Arguments<'a>,
        pattern: &ParallelPattern,
    ) -> Result<Launch<'a>> {
        let refuse = |kind: ErrorKind, reason: &str| Error::new(kind, format!("cannot launch `{label}`: {reason}"));
        let domain = domain.map_err(|reason| refuse(ErrorKind::InvalidInput, &reason))?;
        let plan = plan.as_ref().map_err(|reason| refuse(ErrorKind::Unsupported, reason))?;
        let plan = plan.for_layouts(&mut arguments);
        plan.dump(label)?;
        for (number, view) in arguments.views.iter().enumerate() {
            if let Some(storage) =
                view.storage().filter(|storage| storage.space.backend().memory() != self.backend().memory())
            {
                let (name, there, here) = (&storage.status.label, storage.space.name(), self.name());
                let reason =
                    format!("view `{name}` is on `{there}`, and the launch is on `{here}`; copy it with `to_space`");
                return Err(refuse(ErrorKind::InvalidInput, &reason));
            }
            if matches!(view.backing, Backing::Scratch { identity: NO_IDENTITY, .. }) {
                let reason = "it captures a `Scratch` through a `ViewRef`; capture the `Scratch` itself";
                return Err(refuse(ErrorKind::InvalidInput, reason));
            }
            // Copies of a kernel that writes can bring in one view twice. Code that is made from the IR takes each
            // view to be reached by one name only. Native code does not rely on this.
            if plan.program.views[number].written
                && !matches!(pattern, ParallelPattern::Scan { in_place: true, .. })
                && arguments.views.iter().filter(|other| is_same(view, other)).count() > 1
            {
                let reason =
                    "it reaches a view or a scratch that it writes through two captures; pass it to a function instead";
                return Err(refuse(ErrorKind::InvalidInput, reason));
            }
        }
        if scratch_layout(&arguments.views, domain.team.team_size).0 > MOST_SCRATCH_BYTES {
            return Err(refuse(ErrorKind::InvalidInput, "its scratch is too large"));
        }
        let (write_usage, fast_math) = (Usage::Write, self.has_fast_math());
        let mut launch = Launch { label, plan, domain, arguments, proved: false, write_usage, fast_math };
        launch.prove();
        Ok(launch)
    }
}

fn is_same(a: &ViewArgument<'_>, b: &ViewArgument<'_>) -> bool {
    match (a.backing, b.backing) {
        (Backing::Storage(ours), Backing::Storage(theirs)) => {
            a.data == b.data && std::ptr::eq(ours, theirs) && a.count() != 0 && b.count() != 0
        }
        (Backing::Scratch { identity: ours, .. }, Backing::Scratch { identity: theirs, .. }) => ours == theirs,
        _ => false,
    }
}
