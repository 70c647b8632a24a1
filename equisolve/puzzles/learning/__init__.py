"""From a definition to a working solver: choosing stages, training them, and reporting on them."""
