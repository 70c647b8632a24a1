"""Single features: what excites each, a plain statement of it, and checks by intervention."""
