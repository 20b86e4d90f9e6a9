"""The Seraph host suite: a typed client, a package builder and the checks that use them."""
