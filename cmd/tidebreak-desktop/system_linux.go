//go:build desktop

package main

/*
#cgo pkg-config: gtk+-3.0 webkit2gtk-4.1
#include <stdlib.h>
#include <webkit2/webkit2.h>

static void find(GtkWidget *widget, gpointer found) {
	if (WEBKIT_IS_WEB_VIEW(widget)) *(GtkWidget **)found = widget;
	else if (GTK_IS_CONTAINER(widget)) gtk_container_foreach(GTK_CONTAINER(widget), find, found);
}

GtkWidget *view_in(void *window) {
	GtkWidget *view = NULL;
	if (window) find(window, &view);
	return view;
}

static gboolean renew(void *window, const char *proxy, const char *host) {
	WebKitWebView *view = (WebKitWebView *)view_in(window);
	if (!view) return FALSE;
	webkit_web_view_terminate_web_process(view);
	const char *direct[] = {host, NULL};
	WebKitNetworkProxySettings *settings = webkit_network_proxy_settings_new(proxy, direct);
	webkit_website_data_manager_set_network_proxy_settings(webkit_web_view_get_website_data_manager(view), WEBKIT_NETWORK_PROXY_MODE_CUSTOM, settings);
	webkit_network_proxy_settings_free(settings);
	webkit_settings_set_enable_webrtc(webkit_web_view_get_settings(view), FALSE); // It would go around a proxy.
	gtk_widget_grab_focus(GTK_WIDGET(view));
	return TRUE;
}

static gboolean has_display(void) {
	gdk_parse_args(&(int){0}, NULL);
	return gdk_display_open(gdk_get_display_arg_name()) != NULL;
}
*/
import "C"

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"html"
	"net"
	"net/url"
	"os"
	"sync"
	"unsafe"

	"github.com/godbus/dbus/v5"
	"github.com/wailsapp/wails/v3/pkg/application"
	"github.com/wailsapp/wails/v3/pkg/events"
)

func checkSession() error {
	const otherwise = "Without a desktop, run `tidebreak serve` and use a browser."
	if os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") == "" || C.has_display() == 0 {
		return errors.New("There is no display to open a window on. " + otherwise)
	}
	if _, err := dbus.SessionBus(); err != nil {
		return fmt.Errorf("This session has no D-Bus (%w). Start it with `dbus-run-session tidebreak-desktop`. %s", err, otherwise)
	}
	return nil
}

// onceStarted waits for the blank first page. Any sooner, renew may find no view to confine, or the next load be lost.
func (w *window) onceStarted(do func()) {
	once := sync.OnceFunc(func() { w.takeDrops(); do() })
	w.view.OnWindowEvent(events.Linux.WindowLoadFinished, func(*application.WindowEvent) { once() })
}

// deadEnd is a proxy that hangs up. It holds its port, so that no other program can be that proxy.
var deadEnd = sync.OnceValues(func() (string, error) {
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_ = conn.Close() // Nothing was sent.
		}
	}()
	return "http://" + listener.Addr().String(), nil
})

// renew ends the page's process, and sends all that the next one asks of any other
// host to a dead end. That stops the connections which WebKitGTK opens in spite of a page's policy.
func renew(view *application.WebviewWindow, next string) bool {
	proxy, err := deadEnd()
	parsed, bad := url.Parse(next)
	if err != nil || bad != nil {
		return false
	}
	port := cmp.Or(parsed.Port(), map[string]string{"http": "80", "https": "443"}[parsed.Scheme])
	cProxy, cHost := C.CString(proxy), C.CString(net.JoinHostPort(parsed.Hostname(), port))
	defer C.free(unsafe.Pointer(cProxy))
	defer C.free(unsafe.Pointer(cHost))
	return application.InvokeSyncWithResult(func() bool { return C.renew(view.NativeWindow(), cProxy, cHost) != 0 })
}

// plain keeps a notification's body from being read as markup.
func plain(text string) string { return html.EscapeString(text) }
