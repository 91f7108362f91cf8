"""The kernels that certificates and the command know by name."""

from rkhs_ref.kernels.base import Kernel, Product, Scaled, Sum
from rkhs_ref.kernels.dot_product import Linear, Polynomial
from rkhs_ref.kernels.elementary import Brownian, Constant, White
from rkhs_ref.kernels.radial import Gaussian

# Dataclasses whose fields are single numbers.
FAMILIES: tuple[type[Kernel], ...] = (Gaussian, Linear, Polynomial, Brownian, Constant, White)
# Dataclasses with a field that is itself a kernel.
COMBINATIONS: tuple[type[Kernel], ...] = (Sum, Product, Scaled)
