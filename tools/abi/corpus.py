"""Edits of abidw's XML: to keep it small and the same on every system, and to take back growth.

abidiff then judges with no suppression. One that lets a struct grow at its end would also hide
other changes in that struct, and in the types that it points to.
"""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, fromstring, indent, tostring

# These tell of the system, or of the release of abigail.
DROPPED_ATTRIBUTES = ["access", "binding", "hash", "language", "mangled-name", "path", "visibility"]
RECORDS = ("class-decl", "union-decl")


def member_name(member: Element) -> str:
    return member[0].attrib["name"]


def offset(member: Element) -> int:
    return int(member.attrib["layout-offset-in-bits"])


def cut(struct: Element, end: int) -> None:
    struct[:] = [member for member in struct if offset(member) < end]


def shrink(struct: Element, before: Element) -> None:
    """Cuts a struct back to its old size.

    A new member in what was padding stays, and is refused, as an old program's `size` covers it.
    One whose name starts with `reserved` only fills that gap.
    """
    end = int(before.attrib["size-in-bits"])
    if int(struct.attrib["size-in-bits"]) > end:
        struct.set("size-in-bits", str(end))
        cut(struct, end)
        if len(struct) > len(before) and member_name(struct[-1]).startswith("reserved"):
            del struct[-1]


class Corpus:
    def __init__(self, xml: str) -> None:
        self.root = fromstring(xml)
        self.types = {each.attrib["id"]: each for each in self.root.iterfind("abi-instr/*[@id]")}

    def text(self) -> str:
        indent(self.root, " ")
        xml = tostring(self.root, "unicode").replace('"', "'").replace(" />", "/>")
        return re.sub(r"\n +(?=</data-member)|(?<=\d'>)\n +(?=<var-decl)", "", xml) + "\n"

    def structs(self) -> dict[str, Element]:
        """Those that have a name and members."""
        return {
            each.attrib["name"]: each
            for each in self.root.iterfind("abi-instr/class-decl[data-member]")
            if each.get("is-anonymous") != "yes"
        }

    def tidy(self) -> None:
        self.see_through_typedefs()
        self.empty_foreign_types()
        self.drop_unused_types()
        for each in self.root.iter():
            for attribute in DROPPED_ATTRIBUTES:
                each.attrib.pop(attribute, None)

    def see_through_typedefs(self) -> None:
        """abidw 2.2 merges signatures that differ only in typedefs, and keeps one's spelling."""
        for user in self.root.iterfind(".//*[@type-id]"):
            while (used := self.types[user.attrib["type-id"]]).tag == "typedef-decl":
                if self.types[used.attrib["type-id"]].get("naming-typedef-id"):
                    break  # It is the only name of its type.
                user.set("type-id", used.attrib["type-id"])

    def empty_foreign_types(self) -> None:
        """Vulkan's grow with its headers."""
        for each in self.types.values():
            if each.get("name", "").startswith("Vk"):
                each[:] = each.findall("underlying-type")
                if each.tag in RECORDS:
                    each.attrib.pop("size-in-bits", None)
                    each.set("is-declaration-only", "yes")

    def drop_unused_types(self) -> None:
        used: set[str] = set()
        waiting = self.root.findall("abi-instr/var-decl")
        while waiting:
            for part in waiting.pop().iter():
                if (name := part.get("type-id")) and name not in used:
                    used.add(name)
                    waiting.append(self.types[name])
        for unit in self.root.iter("abi-instr"):
            unit[:] = [each for each in unit if each.get("id") in used or each.tag == "var-decl"]

    def bare(self, user: Element) -> Element:
        """The type that an element refers to, without typedefs and qualifiers."""
        found = self.types[user.attrib["type-id"]]
        return self.bare(found) if found.tag in ("typedef-decl", "qualified-type-def") else found

    def held_whole(self, exported: set[str]) -> Iterator[Element]:
        """The types whose size programs and libraries must agree on."""
        members = self.root.findall(".//data-member/var-decl")
        yield from map(self.bare, members + self.root.findall(".//array-type-def"))
        for user in self.root.findall("abi-instr/var-decl"):
            if user.attrib["name"].removesuffix("_") in exported:
                yield self.bare(self.bare(user))
                yield from self.passed_through(user)
        for user in members + self.root.findall(".//parameter[@type-id]"):
            yield from self.passed_through(user)

    def passed_through(self, user: Element) -> Iterator[Element]:
        """What a function takes and returns, if the element is a pointer to one."""
        if (pointer := self.bare(user)).tag == "pointer-type-def":
            for tag in ("parameter", "return"):
                yield from map(self.bare, self.bare(pointer).iterfind(f"{tag}[@type-id]"))

    def starts_with_size(self, struct: Element) -> bool:
        first = struct[0]
        return member_name(first) == "size" and self.bare(first[0]).get("name") == "unsigned int"

    def take_back_growth(self, old: "Corpus", exported: set[str]) -> None:
        """Removes what the rules allow to be new. The old corpus loses its `reserved` members."""
        known = {each.get("name") for each in old.root.iter("enumerator")}
        for enum in self.root.iter("enum-decl"):
            enum[:] = [
                each for each in enum if each.tag != "enumerator" or each.get("name") in known
            ]
        structs, fixed = self.structs(), set(old.held_whole(exported))
        for name, before in old.structs().items():
            if name not in structs:
                continue
            if before not in fixed and old.starts_with_size(before):
                shrink(structs[name], before)
            if member_name(before[-1]) == "reserved":
                start = offset(before[-1])
                cut(before, start)
                cut(structs[name], start)
