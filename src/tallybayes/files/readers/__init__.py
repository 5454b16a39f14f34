"""From bytes to cells. `inputs` chooses among the `formats`, each of which is a `Reader`."""
