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
    - sphinx-mathjax-offline
  config:
    autodoc_member_order: bysource
    autodoc_typehints: none
    myst_heading_anchors: 2
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    html_theme_options:
      logo:
        text: Cue
