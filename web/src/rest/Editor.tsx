import { useState } from "react";
import { api, body } from "../api/client";
import { useForm } from "../api/queries";
import type { Wire } from "../api/types";
import { Rows } from "../mcp/Rows";
import { Button } from "../ui/Button";
import { Dialog, Footer } from "../ui/Dialog";
import { Fold } from "../ui/Fold";
import { Field, Form, Switch, TextArea } from "../ui/Form";
import { Notice } from "../ui/Notice";
import { Credential, sealed } from "./Credential";
import { type ApiForm, bound, choosing, type Fields, formOf, settingsOf } from "./form";
import { Outlines } from "./Outlines";
import { type Connected, inApi } from "./queries";
import { Source, sourceOf } from "./Source";

interface Props {
  connected?: Connected;
  /** What a new one must be called, since an app asks for it by that name. */
  name?: string;
  onClose(): void;
}

export function Editor({ connected, name, onClose }: Props) {
  // What is saved is checked against what was shown, even if the list has moved on.
  const [before] = useState(connected);
  const [form, setForm] = useState(() => ({ ...formOf(before), ...(name && { name }) }));
  const change = (change: Partial<ApiForm>) => setForm((form) => ({ ...form, ...change }));
  const save = useForm(async () => {
    const settings = settingsOf(form);
    await (before
      ? api.PUT("/api/v1/apis/{api}", { ...inApi(before.name), body: { ...settings, revision: before.revision } })
      : api.POST("/api/v1/apis", { body: { ...settings, name: form.name.trim() } }));
    onClose();
  });
  const read = useForm(async (given: File | string) => {
    save.reset();
    const source = await sourceOf(given);
    const about = await body(api.POST("/api/v1/api-documents", { body: { ...settingsOf(form), source } }));
    change({ about, source });
    if (!before) change({ ...suggestions(about), ...(form.name && { name: form.name }) });
  });

  const described = form.from === "outlines" || form.about;
  const moved = before && form.baseURL.trim().replace(/\/+$/, "") !== before.config.base_url;
  const stored = moved ? undefined : before?.stored;
  const fields = { form, change };
  const title = !before ? `Add ${name ?? "a REST API"}` : `${before.draft ? "Review" : "Edit"} ${before.name}`;
  return (
    <Dialog title={title} holdsWork onClose={onClose}>
      <Form onSubmit={() => (described ? save.mutate() : read.mutate(form.url))}>
        {before?.draft ? (
          <Notice tone="warn" title="The agent wrote this">
            Check the base URL, since your credential will go there, and that each operation is what it says.
          </Notice>
        ) : (
          <Source {...fields} onFile={read.mutate} onSwitch={read.reset} />
        )}
        {described && (
          <>
            {!before && !name && (
              <Field
                label="Name"
                required
                maxLength={32}
                placeholder="tracker"
                hint="Apps and the agent know it by this."
                {...bound(fields, "name")}
              />
            )}
            <Field
              label="Base URL"
              required
              inputMode="url"
              placeholder={`https://example.com${form.about?.server?.startsWith("/") ? form.about.server : "/api"}`}
              hint="Requests and credentials go here, and nowhere else."
              {...bound(fields, "baseURL")}
            />
            {moved && (before.stored.secret || before.stored.signed_in || before.stored.headers) && (
              <Notice tone="warn" title="Saving drops the stored credentials">
                They were entered for the old address. Enter them again for this one.
              </Notice>
            )}
            {form.from === "outlines" && <Outlines {...fields} />}
            <Credential {...fields} isSet={!!stored?.secret && form.auth === before?.config.auth} />
          </>
        )}
        <Fold line="Headers, proxy and other options" startOpen={form.headers.length > 0}>
          <Network {...fields} headers={stored?.headers ?? []} hasLogin={!!before?.stored.proxy_login} />
        </Fold>
        <Footer error={described ? save.error : read.error}>
          <div className="flex items-center justify-end gap-3">
            {before && !before.draft && (
              <p className="mr-auto text-xs text-muted">After a change, apps that use it ask for consent again.</p>
            )}
            <Button
              type="submit"
              look="primary"
              disabled={!described && form.from === "file" && !read.isPending}
              busy={save.isPending || read.isPending}
            >
              {!described ? "Read document" : before?.draft ? "Accept and save" : "Save"}
            </Button>
          </div>
        </Footer>
      </Form>
    </Dialog>
  );
}

const suggestions = (about: Wire["RESTAbout"]): Partial<ApiForm> => ({
  name: about.title?.toLowerCase().match(/[a-z][a-z0-9]{1,31}/)?.[0] ?? "",
  baseURL: about.server?.includes("://") ? about.server : "",
  ...choosing(about.schemes?.[0]?.kind ?? "none", about),
});

function Network({ headers, hasLogin, ...fields }: Fields & { headers: string[]; hasLogin: boolean }) {
  const { form, change } = fields;
  return (
    <div className="flex flex-col gap-4 pt-1">
      <Rows
        label="Headers"
        noun="Header"
        hint="Sent with every call. Values are sealed, and never shown again."
        max={8}
        stored={headers}
        rows={form.headers}
        onChange={(headers) => change({ headers })}
      />
      <Field
        label="Proxy"
        inputMode="url"
        placeholder="http://proxy.example.com:3128"
        hint="By default, the one in HTTPS_PROXY or HTTP_PROXY."
        {...bound(fields, "proxy")}
      />
      {form.proxy && (
        <Field
          label="Proxy login"
          hint="USER:PASSWORD, if it asks for one."
          {...sealed(hasLogin)}
          {...bound(fields, "proxyLogin")}
        />
      )}
      <div className="flex flex-col gap-1.5">
        <label htmlFor="authority" className="font-medium">
          Certificate authority
        </label>
        <TextArea
          id="authority"
          className="field min-h-16 font-mono text-xs"
          spellCheck={false}
          placeholder="-----BEGIN CERTIFICATE-----"
          {...bound(fields, "certificates")}
        />
      </div>
      <Field label="Timeout (ms)" type="number" min={1} placeholder="30 seconds" {...bound(fields, "timeout")} />
      <div className="flex items-center gap-2">
        <Switch
          label="Path values may hold slashes"
          checked={fields.form.slashes}
          onChange={(slashes) => fields.change({ slashes })}
        />
        Path values may hold slashes, as a file's path in a repository does
      </div>
    </div>
  );
}
