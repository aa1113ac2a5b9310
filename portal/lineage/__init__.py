"""Who produces and who consumes, as far as the viewer may see."""
