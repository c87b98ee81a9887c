"""Files that Entropick wrote itself, in the shape that lets them be uploaded again."""
