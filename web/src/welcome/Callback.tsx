import { useQuery } from "@tanstack/react-query";
import { CircleCheck } from "lucide-react";
import { useState } from "react";
import { api } from "../api/client";
import { Page } from "../frame/Page";
import { Spinner } from "../ui/Button";
import { Empty, Failure } from "../ui/Notice";

/** Where a connected app's sign-in ends on a team's server. Only the user who began it can finish it. */
export default function Callback() {
  const [url] = useState(location.href);
  const finish = useQuery({
    queryKey: ["callback"],
    queryFn: async () => {
      history.replaceState(null, "", location.pathname);
      await api.POST("/api/v1/oauth-callbacks", { body: { url } });
      return true;
    },
    retry: false,
    staleTime: "static",
  });
  return (
    <Page title="Signing in">
      {finish.isPending && <Spinner />}
      <Failure error={finish.error} />
      {finish.data && (
        <Empty icon={CircleCheck} title="You are signed in">
          You can close this tab.
        </Empty>
      )}
    </Page>
  );
}
