"""Every compiled loop. Importing this package loads none of them."""
