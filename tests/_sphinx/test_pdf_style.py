import re


def test_pdf_verdict_colours_match_the_light_theme(repository_root):
    css = (repository_root / "book" / "_static" / "book.css").read_text("utf-8")
    light_theme = css.partition("}")[0]
    style = (repository_root / "src" / "memcap" / "_sphinx" / "pdf_style.sty").read_text("utf-8")
    on_screen = dict(re.findall(r"--colour-(\w+): #(\w+)", light_theme))
    in_print = dict(re.findall(r"verdict-(\w+)\}\{html\}\{(\w+)", style.lower()))
    assert in_print == on_screen
    assert in_print["refuted"] != in_print["reproduced"]
