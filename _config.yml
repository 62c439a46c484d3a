title: Cue
author: The Cue developers
copyright: "2027"
only_build_toc_files: true
execute:
  execute_notebooks: "off"  # papermill runs them
  stderr_output: remove
parse:
  myst_enable_extensions: [colon_fence, dollarmath]
html:
  use_repository_button: false
launch_buttons:
  colab_url: ""
sphinx:
  extra_extensions:
    - sphinx.ext.autodoc
    - sphinx.ext.napoleon
    - sphinx-mathjax-offline
  config:
    autodoc_member_order: bysource
    autodoc_typehints: none
    myst_heading_anchors: 2
    html_theme_options:
      logo:
        text: Cue
