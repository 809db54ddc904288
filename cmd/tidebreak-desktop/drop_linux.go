//go:build desktop

package main

/*
#cgo pkg-config: gtk+-3.0
#include <gtk/gtk.h>

extern void dropped(char *uris);
GtkWidget *view_in(void *window);

static GdkAtom uri_list(void) { return gdk_atom_intern_static_string("text/uri-list"); }

static gboolean has_uris(GdkDragContext *drag) { return g_list_find(gdk_drag_context_list_targets(drag), uri_list()) != NULL; }

// A page can start a drag that names any file, so only another program's is taken.
static gboolean is_foreign(GdkDragContext *drag) { return gtk_drag_get_source_widget(drag) == NULL; }

static gboolean on_motion(GtkWidget *view, GdkDragContext *drag, gint x, gint y, guint time, gpointer unused) {
	if (!has_uris(drag)) return FALSE;
	gdk_drag_status(drag, is_foreign(drag) ? GDK_ACTION_COPY : 0, time);
	return TRUE;
}

static gboolean on_drop(GtkWidget *view, GdkDragContext *drag, gint x, gint y, guint time, gpointer unused) {
	if (!has_uris(drag)) return FALSE;
	if (is_foreign(drag)) gtk_drag_get_data(view, drag, uri_list(), time);
	else gtk_drag_finish(drag, FALSE, FALSE, time);
	return TRUE;
}

static void on_data(GtkWidget *view, GdkDragContext *drag, gint x, gint y, GtkSelectionData *data, guint info, guint time, gpointer unused) {
	if (gtk_selection_data_get_target(data) != uri_list() || !is_foreign(drag)) return;
	g_signal_stop_emission_by_name(view, "drag-data-received");
	gboolean any = gtk_selection_data_get_length(data) > 0;
	if (any) dropped((char *)gtk_selection_data_get_data(data));
	gtk_drag_finish(drag, any, FALSE, time);
}

// replace takes the place of the handler by which Wails refuses files, whose data is the window's id.
static void replace(GtkWidget *view, guint id, const char *signal, GCallback handler) {
	g_signal_handlers_disconnect_matched(view, G_SIGNAL_MATCH_ID | G_SIGNAL_MATCH_DATA, g_signal_lookup(signal, GTK_TYPE_WIDGET), 0, NULL, NULL, GUINT_TO_POINTER(id));
	g_signal_connect(view, signal, handler, NULL);
}

static void take_drops(void *window, guint id) {
	GtkWidget *view = view_in(window);
	if (!view) return;
	replace(view, id, "drag-motion", G_CALLBACK(on_motion));
	replace(view, id, "drag-drop", G_CALLBACK(on_drop));
	replace(view, id, "drag-data-received", G_CALLBACK(on_data));
}
*/
import "C"

import "github.com/wailsapp/wails/v3/pkg/application"

// dropTarget is used only on the thread that draws.
var dropTarget *window

// takeDrops is needed because WebKitGTK gives a page no dropped file, and Wails's way would have the page name the paths.
func (w *window) takeDrops() {
	application.InvokeSync(func() {
		dropTarget = w
		C.take_drops(w.view.NativeWindow(), C.guint(w.view.ID()))
	})
}

//export dropped
func dropped(uris *C.char) {
	w, list := dropTarget, C.GoString(uris)
	w.when(func() { w.shell.Drop(list) })
}
