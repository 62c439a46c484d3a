"""The ECO galaxies of Lebouteiller et al. (2025): the sample, its fits, and what the book keeps of them."""
