"""The experiments behind the Makefile. They use the package; it never imports them."""
