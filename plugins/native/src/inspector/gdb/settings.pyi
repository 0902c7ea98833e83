# Once installed, the shared modules lie beside these.

from ..settings import *  # noqa: F403
