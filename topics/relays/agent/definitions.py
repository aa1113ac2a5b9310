"""From `.thrift` files, or a dapeng service's metadata XML, to the structs that topics.query.events reads."""

import io
import re
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import Any
from xml.etree.ElementTree import Element

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _
from thriftpy2.thrift import TType

from topics.query.events import Structs, short_name
from topics.relays.agent.documents import read_xml, text_of
from workspaces.base.uploads import Upload

_MAX_NESTING, _MAX_MAPS_IN_TYPEDEFS = 8, 16
_INCLUDE = re.compile(r"""^[ \t]*include[ \t]+["']([^"'\n]*)["']""", re.MULTILINE)
_COMMENT = re.compile(r"""("[^"\n]*"|'[^'\n]*')|//.*|\#.*|/\*(?s:.*?)(?:\*/|\Z)""")
_PLAIN_KINDS = ("BOOLEAN", "BYTE", "SHORT", "INTEGER", "LONG", "DOUBLE", "STRING", "DATE", "BIGDECIMAL")


def parse_definitions(files: Sequence[Upload]) -> Structs:
    structs: Structs = {}
    for file in files:
        structs |= _from_metadata(file) if file.text().lstrip().startswith("<") else {}
    if sources := [file for file in files if not file.text().lstrip().startswith("<")]:
        structs |= _from_thrift(sources)
    if files and not structs:
        raise ValidationError(_("These files define no struct."))
    return structs


def _too_deep() -> ValidationError:
    return ValidationError(_("A type is nested more than %d deep.") % _MAX_NESTING)


def _from_metadata(file: Upload) -> Structs:
    root, place = read_xml(file, "service"), file.name
    enums = {
        each.get("name", ""): {
            text_of(item, "value", place): text_of(item, "label", place) for item in each.iterfind("items/item")
        }
        for each in root.iterfind("enums/tenum")
    }
    declared = {each.get("name", ""): each for each in root.iterfind("structs/struct")}

    def kind_of(holder: Element | None, where: str, depth: int) -> list[Any]:
        if depth > _MAX_NESTING:
            raise _too_deep()
        kind = text_of(holder := Element("") if holder is None else holder, "kind", where).upper()
        inner = [holder.find(tag) for tag in ("keyType", "valueType")[kind != "MAP" :]]
        if kind in ("LIST", "SET", "MAP"):
            return ["map" if kind == "MAP" else "list", *(kind_of(each, where, depth + 1) for each in inner)]
        name = short_name(text_of(holder, "ref", where)) if kind in ("ENUM", "STRUCT") else kind
        if kind in (*_PLAIN_KINDS, "BINARY"):
            return ["binary" if kind == "BINARY" else "plain"]
        if kind not in ("ENUM", "STRUCT") or name not in (enums if kind == "ENUM" else declared):
            raise ValidationError(_("%(place)s has the unknown type %(name)s.") % {"place": where, "name": name})
        return ["enum", enums[name]] if kind == "ENUM" else ["struct", name]

    structs: Structs = {name: {} for name in declared}
    for name, struct in declared.items():
        for field in struct.iterfind("fields/field"):
            tag, where = field.get("tag", "").strip(), f"{place}: {name}.{field.get('name', '')}"
            if not re.fullmatch(r"-?[0-9]{1,5}", tag) or not field.get("name"):
                raise ValidationError(_("%s needs a name, and a number as its tag.") % where)
            structs[name][str(int(tag))] = [field.get("name"), kind_of(field.find("dataType"), where, 0)]
    return structs


def _from_thrift(files: Sequence[Upload]) -> Structs:
    """They are read as one text, so an include can reach only what was uploaded along with it."""
    from thriftpy2.parser.parser import parse_fp  # it builds a grammar, which few processes need

    texts = [_own_part(file, {PurePosixPath(each.name).stem for each in files}) for file in files]
    whole = "\n".join(texts)
    if "".join(re.findall(r"\btypedef\s+\w+\s*<[\w\s.,<>]*>", whole)).count("map") > _MAX_MAPS_IN_TYPEDEFS:
        raise _too_deep()
    try:
        module = parse_fp(io.StringIO(whole), "uploaded_thrift", enable_cache=False)
    except Exception as error:  # a broken file fails in many ways
        raise ValidationError(_located(str(error), files, texts)) from None
    defined = (each for each in vars(module).values() if isinstance(each, type) and hasattr(each, "thrift_spec"))
    return {
        struct.__name__: {
            str(tag): [spec[1], _kind(spec[0] if len(spec) == 3 else (spec[0], spec[2]), 0)]
            for tag, spec in struct.thrift_spec.items()
        }
        for struct in defined
    }


def _own_part(file: Upload, stems: set[str]) -> str:
    """With its lines where they were."""
    text = _COMMENT.sub(lambda found: found[1] or "\n" * found[0].count("\n"), "\n".join(file.text().splitlines()))
    for path in _INCLUDE.findall(text):
        if (stem := PurePosixPath(path).stem) not in stems:
            raise ValidationError(
                _("%(file)s includes %(other)s. Upload that too.") % {"file": file.name, "other": path}
            )
        text = re.sub(rf"(?<![\w.]){re.escape(stem)}\.(?!thrift\b)", "", text)
    return re.sub(r"^[ \t]*namespace[ \t]+\S+[ \t]+\S+", "", _INCLUDE.sub("", text), flags=re.MULTILINE)


def _located(problem: str, files: Sequence[Upload], texts: Sequence[str]) -> str:
    problem = problem.removesuffix(" of the file 'None'")[:300]
    if found := re.search(r",? at line (\d+)", problem):
        line = int(found[1])
        for file, text in zip(files, texts, strict=True):
            if line <= text.count("\n") + 1:
                facts = {"file": file.name, "line": line, "problem": problem.replace(found[0], "")}
                return _("%(file)s, line %(line)d: %(problem)s.") % facts
            line -= text.count("\n") + 1
    return f"{', '.join(file.name for file in files)}: {problem}."


def _kind(spec: Any, depth: int) -> list[Any]:
    if depth > _MAX_NESTING:
        raise _too_deep()
    if isinstance(spec, int):
        return ["binary" if spec == TType.BINARY else "plain"]
    wire_type, detail = spec
    if wire_type == TType.STRUCT:
        return ["struct", detail.__name__]
    if wire_type == TType.MAP:
        return ["map", *(_kind(each, depth + 1) for each in detail)]
    if wire_type in (TType.LIST, TType.SET):
        return ["list", _kind(detail, depth + 1)]
    return ["enum", {str(number): label for number, label in detail._VALUES_TO_NAMES.items()}]
