"""Small files, the ways in which users save them, and a user who follows each error's advice."""

import re

from memcap.files import FileError

PATTERNS = "id,kind,x,y\na,N,A,red\nb,NA,C,red\nc,N,A,blue\nd,NA,G,blue\n"
MATRIX = "0,1.5,-2\n1.5,0,3\n-2,3,0\n"
MATRIX_VALUES = [[0, 1.5, -2], [1.5, 0, 3], [-2, 3, 0]]
# 24 rows of three columns, in which every value recurs.
BODY = "".join(f"{'pq'[k % 2]},{'uvw'[k % 3]},{['no', 'yes'][k // 2 % 2]}\n" for k in range(24))
DIALECTS = {
    "clean": lambda text: text,
    "semicolons": lambda text: text.replace(",", ";"),
    "tabs": lambda text: text.replace(",", "\t"),
    "spaces": lambda text: text.replace(",", "   "),
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "padded": lambda text: " " + text.replace(",", " ,  ").replace("\n", " \n "),
    "space after": lambda text: text.replace(",", ", "),
    "blank rows": lambda text: "\n" + text.replace("\n", "\n\n,,\n"),
    "title": lambda text: "Results of 2026\n\n" + text,
    "padded title": lambda text: "My data,,,\n" + text.replace("\n", ",,\n"),
    "comment": lambda text: "# saved today\n" + text + "\n# the end, at last",
    "old mac": lambda text: text.replace("\n", "\r"),
    "commas and tabs": lambda text: text.replace(",", ",\t\t", 5),
    "utf-16": lambda text: text.replace(",", "\t").encode("utf-16"),
    "quoted": lambda text: '"' + text.strip().replace(",", '","').replace("\n", '"\n"') + '"',
}
_SETTING = re.compile(r"\bset (\w+) to '?([\w,-]*\w)")


def assert_is_sample(data):
    """Assert that `data` holds PATTERNS."""
    assert data.inputs.tolist() == [[0, 1], [1, 1], [0, 0], [2, 0]]
    assert (data.labels.tolist(), data.classes) == ([0, 1, 0, 1], ["N", "NA"])
    assert (data.names, data.states) == (list("abcd"), [["A", "C", "G"], ["blue", "red"]])


def follow_advice(read, *arguments, **parameters):
    """Apply the first alternative that each error offers. Return the result and those settings."""
    settings = {}
    while True:
        try:
            return read(*arguments, **(parameters | settings)), settings
        except FileError as error:
            problems = str(error).split(". Also, ")
            choices = [re.split(r",? or (?:set|to) |, and if not", text)[0] for text in problems]
            advice = dict(_SETTING.findall(" ".join(choices)))
            if advice.items() <= settings.items():
                raise  # It offers nothing new.
            settings |= advice
