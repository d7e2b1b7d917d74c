"""Where things go in the pictures. The templates draw them, as SVG."""
