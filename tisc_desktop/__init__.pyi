from tisc_desktop.api import FaceLibrary, PersonRow, Report, open_library
from tisc_desktop.errors import UserError
from tisc_desktop.progress import Step

__version__: str
__all__ = ["FaceLibrary", "PersonRow", "Report", "Step", "UserError", "open_library"]
