"""Reading uploaded XML."""

from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from workspaces.base.uploads import Upload

MAX_FILE_BYTES = 1024 * 1024


def read_xml(file: Upload, root_name: str) -> Element:
    """Without namespaces."""
    try:
        root: Element = ElementTree.fromstring(file.text().lstrip())
    except ParseError as error:
        raise ValidationError(f"{file.name}: {error}.") from None
    except DefusedXmlException:
        raise ValidationError(_("%s declares entities, which are not read.") % file.name) from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    if root.tag != root_name:
        raise ValidationError(_("%(file)s must start with <%(tag)s>.") % {"file": file.name, "tag": root_name})
    return root


def text_of(element: Element, tag: str, place: str) -> str:
    if not (text := (element.findtext(tag) or "").strip()):
        raise ValidationError(_("%(place)s has no <%(tag)s>.") % {"place": place, "tag": tag})
    return text
