"""Stands for a file manager: a window from which the files named as arguments can be dragged once."""

import sys
from pathlib import Path

import gi

gi.require_version("Gtk", "3.0")
gi.require_version("Gdk", "3.0")
from gi.repository import Gdk, Gtk

button = Gtk.Button(label="Drag me")
button.drag_source_set(Gdk.ModifierType.BUTTON1_MASK, [], Gdk.DragAction.COPY)
button.drag_source_add_uri_targets()
button.connect("drag-data-get", lambda _, __, data, *___: data.set_uris([Path(path).as_uri() for path in sys.argv[1:]]))
button.connect("drag-end", lambda *_: Gtk.main_quit())
window = Gtk.Window(title="Files", child=button)
window.show_all()
Gtk.main()
