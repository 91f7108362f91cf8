"""Tables and matrices as people save them."""
