# Once installed, the shared modules lie beside these.

from ..flow import *  # noqa: F403
