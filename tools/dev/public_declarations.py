"""The public declarations of headers and the comments between them, as Clang parses them."""

import json
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sources import ROOT

Node = dict[str, Any]  # of Clang's syntax tree
HIDDEN_NAMESPACES = ("detail", "internal")
TEMPLATE_PARAMETERS = ("TemplateTypeParmDecl", "NonTypeTemplateParmDecl")


@dataclass
class Declaration:
    code: str  # without bodies or private members
    name: str = ""  # with its namespaces, but for `keen`

    def __str__(self) -> str:
        return self.code


# A line of a header is a declaration, a comment with its slashes, or empty.
Line = Declaration | str


def parse(headers: list[Path]) -> list[Node]:
    """The top-level nodes of one file that includes `headers`: of C++, only Keen's namespace."""
    options = ["-skip-function-bodies", "-ast-dump=json"]
    if headers[0].suffix == ".hpp":
        options.append("-ast-dump-filter=keen")
    command = ["clang++-22", "-std=c++17", "-fsyntax-only", "-w", f"-I{ROOT}/include", "-xc++", "-"]
    dump = subprocess.run(command + [word for option in options for word in ("-Xclang", option)],
                          input="".join(f'#include "{header}"\n' for header in headers),
                          check=True, stdout=subprocess.PIPE, text=True).stdout
    file = ""

    def name_file(node: Node) -> Node:
        """Clang leaves out a location's file if it is that of the one before."""
        nonlocal file
        if "offset" in node:
            file = node.setdefault("file", file)
        return node

    # With a filter, the dump is one object after another.
    nodes: list[Node] = json.loads("[" + dump.replace("\n}\n{", "\n},{") + "]",
                                   object_hook=name_file)
    return nodes


def place(node: Node, end: str = "begin") -> Node:
    """For what a macro made, this is where the macro is used."""
    location: Node = node["range"][end]
    return dict(location.get("expansionLoc", location))


def begin(node: Node) -> int:
    return int(place(node)["offset"])


def end(node: Node) -> int:
    return int(place(node, "end")["offset"] + place(node, "end")["tokLen"])


def children(node: Node, *kinds: str) -> list[Node]:
    return [child for child in node.get("inner", [])
            if not child.get("isImplicit") and child.get("kind", "").endswith(kinds)]


def subject(node: Node) -> Node:
    """What a template or a friend declaration declares."""
    if not node["kind"].endswith(("TemplateDecl", "FriendDecl")):
        return node
    inner = [child for child in children(node, "Decl") if child["kind"] not in TEMPLATE_PARAMETERS]
    return subject(inner[0]) if inner else node


def name_of(node: Node) -> str:
    """An enum without a name goes by that of its first value."""
    named = [subject(node), *children(node, "EnumConstantDecl")]
    return str(next((each["name"] for each in named if "name" in each), ""))


def flatten(nodes: list[Node], scope: str = "") -> Iterator[Node]:
    """What is inside namespaces and `extern "C"`. Each node learns its scope."""
    for node in nodes:
        name = node.get("name", "")
        if node["kind"] in ("TranslationUnitDecl", "LinkageSpecDecl") or (
                node["kind"] == "NamespaceDecl" and name not in HIDDEN_NAMESPACES):
            is_named = name not in ("", "keen") and not node.get("isInline")
            yield from flatten(children(node, "Decl"), f"{scope}{name}::" if is_named else scope)
        else:
            yield {**node, "scope": scope}


def without_last_comment(lines: list[Line]) -> list[Line]:
    """For what comes before something that is left out."""
    while lines and isinstance(lines[-1], str) and lines[-1]:
        lines = lines[:-1]
    return lines


class Header:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.source = path.read_bytes()

    def lines(self, nodes: list[Node]) -> list[Line]:
        """`nodes` may be those of many headers."""
        own = [node for node in nodes if place(node).get("file") == str(self.path)]
        return list(self._sequence(own, 0, len(self.source), ""))

    def _text(self, start: int, stop: int) -> str:
        return self.source[start:stop].decode()

    def _sequence(self, nodes: list[Node], start: int, stop: int, indent: str,
                  is_public: bool = True) -> Iterator[Line]:
        nodes = sorted(nodes, key=lambda node: (begin(node), -end(node)))
        for node in nodes:
            if begin(node) < start and not self._is_from_macro(node):
                continue  # the struct in a typedef
            gap = self._gap(start, begin(node), indent)
            start = max(start, end(node))
            if node["kind"] == "AccessSpecDecl":
                is_public = node["access"] != "private"
                if is_public:
                    yield Declaration(node["access"] + ":")
            elif is_public and self._is_shown(node):
                yield from gap
                yield Declaration(self._code(node, indent), node.get("scope", "") + name_of(node))
            elif is_public:
                yield from without_last_comment(gap)
        if is_public:
            yield from self._gap(start, stop, indent)

    def _gap(self, start: int, stop: int, indent: str) -> list[Line]:
        """The comments, empty lines and constants between declarations, but not in bodies."""
        kept: list[Line] = []
        for line in self._text(start, stop).split("\n")[1 if start else 0:-1]:
            words = line.split()
            if not words or line.startswith(indent + "//") and "NOLINT" not in line:
                kept.append(line.strip())
            elif words[0] == "#define" and len(words) > 2 and words[1].isidentifier():
                kept.append(Declaration(line, words[1]))
            elif words[0] == "namespace":
                kept = without_last_comment(kept)
        return kept

    def _is_shown(self, node: Node) -> bool:
        declared = subject(node)
        if declared["kind"] in ("NamespaceDecl", "StaticAssertDecl", "EmptyDecl", "FriendDecl"):
            return False
        if declared["kind"] == "CXXRecordDecl":
            is_member = "parentDeclContextId" in declared
            return bool(declared.get("completeDefinition")) and not is_member
        return "previousDecl" not in declared

    def _is_from_macro(self, node: Node) -> bool:
        return self.path.suffix == ".hpp" and "expansionLoc" in subject(node).get("loc", {})

    def _code(self, node: Node, indent: str) -> str:
        if self.path.suffix == ".h":
            return self._statement(node)
        declared = subject(node)
        head = self._template_head(node)
        if self._is_from_macro(node):
            return head + prototype(declared)
        if declared["kind"] != "CXXRecordDecl":
            return head + self._statement(declared)
        brace = self.source.index(b"{", begin(declared)) + 1
        members = self._sequence(children(declared, "Decl"), brace, end(declared), indent + "  ",
                                 is_public=declared["tagUsed"] != "class")
        body = "".join(f"{line}\n" for line in members)
        return f"{head}{self._text(begin(declared), brace)}\n{body}}};"

    def _template_head(self, node: Node) -> str:
        """Leaves out the parameters without a name, which only constrain the others."""
        parameters = [
            "typename " + each["name"] if self._is_from_macro(each)
            else self._text(begin(each), end(each))
            for each in children(node, *TEMPLATE_PARAMETERS) if "name" in each]
        return f"template <{', '.join(parameters)}>\n" if parameters else ""

    def _statement(self, node: Node) -> str:
        """With the comment at the end of its line."""
        # Clang does not skip the bodies of functions that are constexpr or deduce their result.
        bodies = children(node, "CompoundStmt")
        stop = begin(bodies[0]) if bodies else end(node)
        if "explicitlyDefaulted" in node or "explicitlyDeleted" in node:
            stop = self.source.index(b";", begin(node))
        code = self._text(begin(node), stop).rstrip()
        for prefix in ("TF_CAPI_EXPORT ", '__attribute__((visibility("default"))) ', "extern ",
                       "static inline ", "inline "):
            code = code.removeprefix(prefix)
        rest = self._text(end(node), self.source.index(b"\n", end(node)))
        before, slashes, comment = rest.partition("  //")
        is_its_own = not before.endswith("{") and "NOLINT" not in comment
        return code + ";" + (slashes + comment if is_its_own else "")


def prototype(function: Node) -> str:
    """For a function that has no text of its own, since a macro made it."""
    parameters = []
    for parameter in children(function, "ParmVarDecl"):
        text = f"{parameter['type']['qualType']} {parameter.get('name', '')}"
        if "init" in parameter:
            value = parameter["inner"][0]["range"]
            first, last = value["begin"]["spellingLoc"], value["end"]["spellingLoc"]
            source = Path(first["file"]).read_bytes()
            text += " = " + source[first["offset"]:last["offset"] + last["tokLen"]].decode()
        parameters.append(text)
    result, _, rest = function["type"]["qualType"].partition("(")
    return f"{result}{function['name']}({', '.join(parameters)}){rest.rpartition(')')[2]};"


def read_headers(paths: list[Path]) -> dict[Path, list[Line]]:
    """`paths` are all of C or all of C++."""
    nodes = list(flatten(parse(paths)))
    return {path: Header(path).lines(nodes) for path in paths}


if __name__ == "__main__":
    for header_lines in read_headers([Path(name).resolve() for name in sys.argv[1:]]).values():
        print(*header_lines, sep="\n")
