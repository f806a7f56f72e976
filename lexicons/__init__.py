"""Term lists and rules that ship with crfner, installed as `crfner.lexicons`."""
