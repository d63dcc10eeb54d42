title: How much can a neural network store?
author: the memcap developers
copyright: "2027"
only_build_toc_files: true
exclude_patterns: [".*", "**/.*", _build, _runs]

# `memcap book` executes the notebooks before the build. Plain `jupyter-book build .` uses the
# stored outputs.
execute:
  execute_notebooks: "off"
  stderr_output: error

parse:
  myst_enable_extensions: [attrs_inline, colon_fence, dollarmath]

bibtex_bibfiles: [book/references.bib]

latex:
  latex_engine: xelatex
  use_jupyterbook_latex: false
  latex_documents:
    targetname: memcap.tex

repository:
  url: ""

sphinx:
  extra_extensions:
    - memcap._sphinx.site
    - memcap._sphinx.search_index
    - memcap._sphinx.pdf_style
    - sphinx.ext.autodoc
    - sphinx.ext.napoleon
  config:
    autodoc_typehints: none
    autodoc_member_order: bysource
    add_module_names: false
    toc_object_entries_show_parents: hide
    copybutton_prompt_text: ">>> |\\.\\.\\. "
    copybutton_prompt_is_regexp: true
    default_role: py:obj
    napoleon_use_ivar: true
    strip_signature_backslash: true  # keeps the underscore of `classes_`
    napoleon_use_rtype: false
    nitpick_ignore_regex: [["py:.*", ".*"]]
    latex_elements:
      papersize: a4paper
      extraclassoptions: oneside
      printindex: ""
      tableofcontents: \renewcommand{\contentsname}{Contents}\setcounter{tocdepth}{0}\sphinxtableofcontents
      preamble: \usepackage{pdf_style}
    latex_domain_indices: false
    bibtex_reference_style: author_year
    html_static_path: [book/_static]
    html_css_files: [book.css]
    html_js_files:
      - [math_layout.js, {defer: defer, priority: 400}]  # before MathJax
      - [accessibility.js, {defer: defer}]
      - [download.js, {defer: defer}]
    html_show_copyright: false
    html_domain_indices: false
    html_use_index: false
    mathjax3_config:
      svg: {scale: 0.94}
      options: {menuOptions: {settings: {inTabOrder: false}}}
    mathjax_path: tex-svg-full.js
    myst_heading_anchors: 3
    nb_render_markdown_format: myst
