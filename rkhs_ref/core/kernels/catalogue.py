"""The built-in kernels, by kind."""

from rkhs_ref.core.kernels.base import Kernel, Power, Product, Scaled, Sum
from rkhs_ref.core.kernels.coordinatewise import ChiSquared, Periodic
from rkhs_ref.core.kernels.dot_product import Cosine, Linear, Polynomial
from rkhs_ref.core.kernels.elementary import Brownian, Constant, White
from rkhs_ref.core.kernels.radial import Gaussian, Laplacian, Matern, RationalQuadratic, Wendland
from rkhs_ref.core.kernels.transforms import Normalized, Rescaled

# Their parameters are single numbers, so the command can offer each as an option.
FAMILIES: tuple[type[Kernel], ...] = (
    Gaussian,
    Linear,
    Polynomial,
    Laplacian,
    Matern,
    RationalQuadratic,
    Periodic,
    Wendland,
    Brownian,
    ChiSquared,
    Cosine,
    Constant,
    White,
)
# One of their parameters is itself a kernel.
COMBINATIONS: tuple[type[Kernel], ...] = (Sum, Product, Scaled, Power, Rescaled, Normalized)
