import re

from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from memcap._sphinx.myst_markup import add_notebook_markup


def build_code_cell(source, *tags, markdown_output=""):
    outputs = (
        [new_output("display_data", {"text/markdown": markdown_output})] if markdown_output else []
    )
    return new_code_cell(source, metadata={"tags": list(tags)}, outputs=outputs)


def test_add_notebook_markup_keeps_collapsed_code_and_outputs_in_order():
    def render_source(for_pdf):
        cells = [
            new_markdown_cell("# Title"),
            build_code_cell("size = 2", "parameters"),
            build_code_cell("import first", "setup", markdown_output="A notice."),
            build_code_cell("import second", "setup"),
            build_code_cell(
                "format_result()", "solution", "hide-input", markdown_output="A result."
            ),
        ]
        notebook = new_notebook(cells=cells)
        add_notebook_markup(notebook, "notebooks/tiny", for_pdf=for_pdf)
        return "\n".join(cell.source for cell in notebook.cells)

    parts = [
        "A notice.",
        "format_result()",
        "A result.",
        "size = 2",
        "import first",
        "import second",
    ]
    pattern = "|".join(map(re.escape, parts))
    assert re.findall(pattern, render_source(for_pdf=False)) == parts
    assert re.findall(pattern, render_source(for_pdf=True)) == [
        "A notice.",
        "A result.",
        "size = 2",
    ]
