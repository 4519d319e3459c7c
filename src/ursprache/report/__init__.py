"""Documents made of blocks, their renderers for the terminal and for HTML, and the figures that commands share."""
