# SPDX-License-Identifier: GPL-2.0
"""spec_to_c.py SPEC SCHEMA: prints what a YNL spec says as assertions about its C header.

The kernel's own parser reads the spec, checks it against the schema and numbers its entries.
An attribute's line ends with its type, as the header's comments write it.
"""
import sys

from lib import SpecFamily

family = SpecFamily(sys.argv[1], sys.argv[2])


def assert_value(name, value, comment=""):
    print(f'_Static_assert({name.upper().replace("-", "_")} == {value}, "");{comment}')


def assert_struct(struct):
    name = f'struct cgperf_{struct.name.replace("-", "_")}'
    offset = 0
    for member in struct.members:
        print(f'_Static_assert(__builtin_offsetof({name}, {member.name}) == {offset}, "");')
        offset += member.len or int(member.type[1:]) // 8
    print(f'_Static_assert(sizeof({name}) == {offset}, "");')


assert_value("cgperf-genl-version", family["version"])
for definition in family["definitions"]:
    if definition["type"] == "const":
        assert_value("cgperf-" + definition["name"], definition["value"])
    elif definition["type"] == "struct":
        assert_struct(family.consts[definition["name"]])
    else:
        for entry in family.consts[definition["name"]].entries.values():
            assert_value(definition["name-prefix"] + entry.name, entry.user_value())
for attributes in family.attr_sets.values():
    prefix = "cgperf-a-" + ("" if attributes.name == family.name else attributes.name + "-")
    for attribute in attributes.attrs.values():
        assert_value(prefix + attribute.name, attribute.value, " // " + attribute["type"])
for operation in family.ops.values():
    assert_value("cgperf-cmd-" + operation.name, operation.req_value)
