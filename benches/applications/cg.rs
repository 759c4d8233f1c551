//! NAS CG, as examples/cg solves it. The matrix is made before the timing starts.

use einkorn::prelude::Space;

use crate::application::{Application, METHOD};
use crate::common::Outcome;
use crate::common::answer::Answer;
use crate::common::reference::Reference;
use crate::common::scale::Scale;
use crate::examples::cg::class::{Class, TOLERANCE};
use crate::examples::cg::matrix::Matrix;
use crate::examples::cg::solver::Solver;
use crate::harness::method::timed;
use crate::harness::native::PeerJob;

pub struct Cg(Class);

impl Cg {
    pub fn at(scale: Scale) -> Cg {
        Cg(if scale == Scale::Small { Class::S } else { Class::A })
    }
}

impl Application for Cg {
    fn label(&self) -> String {
        format!("cg, class {:?}", self.0)
    }

    fn bar(&self) -> f64 {
        1.0
    }

    fn job(&self) -> PeerJob {
        PeerJob { row: "cg".to_owned(), size: self.0.problem().rows, width: 1, calls: 1 }
    }

    fn measure(&self, space: &Space) -> Outcome<(f64, Answer)> {
        let problem = self.0.problem();
        let mut solver = Solver::new(space, &problem, &Matrix::generate(&problem))?;
        let mut zeta = f64::NAN;
        let seconds = METHOD.median(|| {
            timed(|| {
                zeta = solver.run()?;
                Ok(())
            })
        })?;
        Ok((seconds, Answer(vec![zeta])))
    }

    fn reference(&self, _: &Answer) -> Reference {
        Reference::relative(self.label(), vec![self.0.problem().zeta], TOLERANCE)
    }
}
