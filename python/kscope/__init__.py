"""kscope's profiles and studies as pandas frames. The kscope command does all the analysis."""

from ._command import KscopeError, KscopeWarning
from ._profile import Profile, to_thicket
from ._study import Study

__all__ = ["KscopeError", "KscopeWarning", "Profile", "Study", "to_thicket"]
