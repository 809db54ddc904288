import { api } from "../api/client";
import { useList } from "../api/queries";
import { cost, facts } from "../settings/providers";
import { Entry, None } from "../settings/Section";
import { Failure } from "../ui/Notice";

/** What the organisation grants whoever is signed in. */
export function Catalogue() {
  const models = useList("gateway models", () => api.GET("/api/v1/gateway/models"));
  const apis = useList("gateway apis", () => api.GET("/api/v1/gateway/apis"));
  const error = models.error ?? apis.error;
  if (error) return <Failure error={error} />;
  if (models.data?.length === 0 && apis.data?.length === 0) return <None>Nothing is granted to you yet.</None>;
  return (
    <ul aria-label="Granted to you" className="listing text-left empty:hidden">
      {models.data?.map(({ name, profile }) => (
        <li key={name}>
          <Entry title={name} detail={["Model", facts(profile), cost(profile.price)].filter(Boolean).join(" · ")} />
        </li>
      ))}
      {apis.data?.map(({ name, operations }) => (
        <li key={name}>
          <Entry
            title={name}
            detail={`For apps · ${operations.map(({ id, writes }) => (writes ? `${id} (writes)` : id)).join(", ")}`}
          />
        </li>
      ))}
    </ul>
  );
}
