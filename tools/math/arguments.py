"""Arguments for each function: fixed ones where it is most likely to go wrong, and random ones."""

import math
import struct
from dataclasses import dataclass
from random import Random

from mpmath import floor, ldexp, mp, mpf, pi


@dataclass(frozen=True)
class Format:
    name: str
    precision: int
    max_exponent: int
    float_code: str
    integer_code: str

    @property
    def min_exponent(self):
        """The exponent of the smallest subnormal."""
        return 2 - self.max_exponent - self.precision

    @property
    def largest(self):
        return math.ldexp(2 - 2.0 ** (1 - self.precision), self.max_exponent)

    def bits(self, value):
        """The bits of the nearest finite number."""
        value = max(-self.largest, min(self.largest, value))
        return struct.unpack(self.integer_code, struct.pack(self.float_code, value))[0]

    def value(self, bits):
        return struct.unpack(self.float_code, struct.pack(self.integer_code, bits))[0]

    def step(self, value, count):
        """The finite, nonzero number `count` places further from zero than `value`."""
        bits = max(1, min(self.bits(self.largest), self.bits(abs(value)) + count))
        return math.copysign(self.value(bits), value)


DOUBLE = Format("f64", 53, 1023, "<d", "<Q")
SINGLE = Format("f32", 24, 127, "<f", "<I")


def near_right_angles(form):
    """For each binade, a number that is very close to a multiple of pi/2, closest first."""
    found = []
    with mp.workprec(form.max_exponent + 400):
        for exponent in range(1 - form.precision, form.max_exponent + 2 - form.precision):
            # The denominators of a continued fraction give the best approximations.
            ratio = ldexp(2 / pi, exponent)
            fraction = rest = ratio - floor(ratio)
            previous, current = 0, 1
            while True:
                rest = 1 / rest
                following = int(floor(rest)) * current + previous
                rest -= floor(rest)
                if following >> form.precision:
                    break
                previous, current = current, following
            distance = abs(current * fraction - floor(current * fraction + mpf(0.5)))
            found.append((distance, math.ldexp(current, exponent)))
    return [x for _, x in sorted(found)]


def seams(name, form):
    """Magnitudes at which the method, or the kind of result, changes."""
    ln_2, small = math.log(2), 2.0**-28
    exponents = [form.max_exponent + 1, form.max_exponent - 1, -form.min_exponent]
    limits = [exponent * ln_2 for exponent in exponents]
    match name:
        case "exp" | "exp_m1":
            return [small, ln_2 / 2, 1.5 * ln_2, 40, 87, 105, 708, 710, 750, *limits]
        case "exp2":
            return [0.5, 1.5, 87 / ln_2, 708 / ln_2, 1 - form.min_exponent, *exponents]
        case "ln" | "log2" | "log10":
            return [2 / 3, 0.5**0.5, 1, 4 / 3, 2**0.5, 10, 1e10]
        case "ln_1p":
            return [small, 2.0**-form.precision, 1 - 0.5**0.5, 2**0.5 - 1, 1]
        case "sin" | "cos" | "tan":
            return [math.pi / 4, math.pi / 2, math.pi, 2.0**17, 2.0**31, 1e22]
        case "asin" | "acos" | "atanh":
            return [small, 0.2**0.5, 0.8**0.5, 1]
        case "atan":
            return [0.5, 1, 2, 2.0**60]
        case "sinh" | "cosh" | "tanh":
            return [small, ln_2 / 4, ln_2 / 2, 20, 711, limits[0], limits[0] + ln_2]
        case "asinh" | "acosh":
            return [small, 1, 1 / small]
        case "erf" | "erfc":
            return [0.5, 1, 3, 6, 9.2, 10.05, 26.55, 27.2, 28]
        case "gamma":
            return [2.0**-60, 0.25, 1, 2, 10, 35.04, 41.5, 171.62, 177.5, 200]
        case "ln_gamma":
            return [2.0**-60, 0.875, 1, 1.125, 1.875, 2, 2.125, 2.457, 2.7477, 10, 4.08e36, 2.55e305]
        case "cbrt":
            return [1, 2**0.5, 2, 4, 27]
    return []


class Arguments:
    def __init__(self, name, form):
        self.name, self.form = name, form
        self.random = Random(f"{form.name} {name}")
        self.seams = seams(name, form)
        self.reach = (form.precision - form.min_exponent) * math.log(2)

    def fixed(self, angles):
        """Both sides of each seam, the ends of the format, and that many hard angles."""
        form = self.form
        ends = [2.0**form.min_exponent, 2.0 ** (1 - form.max_exponent), form.largest]
        if self.name == "powi":
            return [(x, n) for x in ends for n in (-3, -2, -1, 2, 5)]
        if not self.seams:
            return [(x, y) for x in [1.0, *ends] for y in [-1.0, *ends]]
        points = [form.step(x, count) for x in self.seams for count in (-1, 0, 1)] + ends
        points += [-x for x in points]
        if self.name in ("sin", "cos", "tan"):
            points += near_right_angles(form)[:angles]
        return [(x,) for x in points]

    def draw(self):
        """Random arguments, which may be outside the domain."""
        uniform, choice = self.random.uniform, self.random.choice
        match self.name:
            case "powf":
                x = self.form.step(abs(choice([self.number(), uniform(0.7, 1.42)])), 0)
                y = uniform(-1, 1) * choice([2, self.reach]) / (math.log(x) or 1)
                return choice([(x, y), (x, y), (x, y), (-x, float(round(y)))])
            case "powi":
                n = self.sign() * int(2 ** uniform(0, choice([3, 11, 31])))
                growth = uniform(-1, 1) * choice([1, self.reach]) / n
                return self.sign() * math.exp(min(growth, 709)), n
            case "hypot" | "atan2":
                x = self.number()
                return x, choice([self.number(), x * uniform(-3, 3)])
        return (self.number(),)

    def number(self):
        form, uniform = self.form, self.random.uniform
        seam = self.random.choice(self.seams or [1])
        kind = self.random.randrange(6)
        if kind == 0:
            magnitude = form.value(self.random.randrange(1, form.bits(form.largest)))
        elif kind == 1:
            magnitude = 2 ** uniform(-form.precision - 4, 40)
        elif kind == 2:
            magnitude = uniform(0, 4)
        elif kind == 3:
            magnitude = uniform(0, seam)
        elif kind == 4:
            magnitude = seam * uniform(0.6, 1.4)
        else:
            magnitude = seam * (1 + self.sign() * 2 ** uniform(-form.precision, -1))
        return self.sign() * magnitude

    def sign(self):
        return self.random.choice([-1, 1])
