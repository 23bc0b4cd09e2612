"""Forms, filled and submitted by the HTML standard's rules. The page's tree is never changed."""

from desdl_scrapy.page.forms.controls import ControlState, is_disabled, is_submit_control
from desdl_scrapy.page.forms.fills import Fill, settle_fills
from desdl_scrapy.page.forms.owners import form_owner
from desdl_scrapy.page.forms.submission import Submission, form_action, submit

__all__ = [
    "ControlState",
    "Fill",
    "Submission",
    "form_action",
    "form_owner",
    "is_disabled",
    "is_submit_control",
    "settle_fills",
    "submit",
]
