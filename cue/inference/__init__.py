"""From a table of line fluxes to a posterior."""
