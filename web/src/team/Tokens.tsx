import { useState } from "react";
import { api } from "../api/client";
import { useAction, useList } from "../api/queries";
import type { Wire } from "../api/types";
import { Entry, None } from "../settings/Section";
import { Button } from "../ui/Button";
import { Confirm } from "../ui/Dialog";
import { Failure } from "../ui/Notice";

type Token = Wire["ListedToken"];

const day = (time: string) => new Date(time).toLocaleDateString("en", { dateStyle: "medium" });

interface Props {
  label: string;
  none: string;
  /** Whose they are, if not one's own. */
  user?: string;
  only?(token: Token): boolean;
}

export function Tokens({ label, none, user = "", only = () => true }: Props) {
  const query = { user };
  const { data, error } = useList(`tokens of ${user}`, () => api.GET("/api/v1/tokens", { params: { query } }));
  const [doomed, setDoomed] = useState<Token>();
  const revoke = useAction((token: string) =>
    api.DELETE("/api/v1/tokens/{token}", { params: { path: { token }, query } }),
  );
  const tokens = data?.filter(only);
  if (!tokens) return <Failure error={error} />;
  return (
    <>
      {tokens.length === 0 && <None>{none}</None>}
      <ul aria-label={label} className="listing empty:hidden">
        {tokens.map((token) => (
          <li key={token.id}>
            <Entry
              title={token.current ? "This browser" : token.name}
              detail={`${token.scope ? `Only the ${token.scope} · ` : ""}From ${day(token.created)} until ${day(token.expires)}`}
            >
              {!token.current && (
                <Button small onClick={() => setDoomed(token)}>
                  Revoke
                </Button>
              )}
            </Entry>
          </li>
        ))}
      </ul>
      {doomed && (
        <Confirm
          title={`Revoke “${doomed.name}”?`}
          action="Revoke"
          busy={revoke.isPending}
          onConfirm={() => revoke.mutate(doomed.id, { onSuccess: () => setDoomed(undefined) })}
          onClose={() => setDoomed(undefined)}
        >
          Whatever uses it is shut out at once.
        </Confirm>
      )}
    </>
  );
}
