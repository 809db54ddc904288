import { useAccount } from "../team/account";
import { Field, Select } from "../ui/Form";
import { type Auth, auths, bound, choosing, type Fields } from "./form";

export const sealed = (isSet: boolean) => ({
  type: "password",
  autoComplete: "new-password",
  placeholder: isSet ? "Set" : undefined,
});

export function Credential({ isSet, ...fields }: Fields & { isSet: boolean }) {
  const { form, change } = fields;
  const { auth } = form;
  const returnsTo = useAccount()?.public_url ?? "http://127.0.0.1:7461";
  const secret = (label: string, required = true, hint = "It is sealed, and never shown again.") => (
    <Field label={label} hint={hint} required={required && !isSet} {...sealed(isSet)} {...bound(fields, "secret")} />
  );
  const advice = form.about?.schemes?.find(({ kind, name }) => kind === auth && name === form.keyName)?.hint;
  return (
    <>
      <Select
        label="Authentication"
        choices={Object.entries(auths) as [Auth, string][]}
        value={auth}
        onChange={(auth) => change(choosing(auth, form.about))}
      />
      {auth === "bearer" && secret("Token")}
      {(auth === "header" || auth === "query") && (
        <>
          <Field
            label={auth === "header" ? "Header name" : "Parameter name"}
            required
            placeholder={auth === "header" ? "X-Api-Key" : "api_key"}
            {...bound(fields, "keyName")}
          />
          {secret("Key", true, advice && `The document says: ${advice}`)}
        </>
      )}
      {auth === "basic" && (
        <>
          <Field
            label="User name"
            required={!isSet || form.secret !== ""}
            placeholder={isSet ? "Set" : undefined}
            {...bound(fields, "user")}
          />
          {secret("Password", false, "Both are sealed, and never shown again.")}
        </>
      )}
      {(auth === "oauth" || auth === "client_credentials") && (
        <>
          <Field
            label="Client id"
            required
            hint={auth === "oauth" && `Register a client with the redirect address ${returnsTo}/callback.`}
            {...bound(fields, "clientID")}
          />
          {auth === "oauth" ? secret("Client secret", false, "If the client has one.") : secret("Client secret")}
          {auth === "oauth" && (
            <Field label="Authorization URL" required inputMode="url" {...bound(fields, "authorizationURL")} />
          )}
          <Field
            label="Token URL"
            required
            inputMode="url"
            hint="The client secret goes here."
            {...bound(fields, "tokenURL")}
          />
          <Field label="Scopes" hint="With spaces between them." {...bound(fields, "scopes")} />
        </>
      )}
    </>
  );
}
