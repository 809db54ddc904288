import { useEffect } from "react";
import { api } from "../api/client";
import { useList } from "../api/queries";
import type { Wire } from "../api/types";
import { forget, stored } from "../ui/stored";
import { toast } from "../ui/Toasts";

export const useAccount = () => useList("account", () => api.GET("/api/v1/account")).data;

/** A member of a team has no use of the server's folders, programs, environment or private networks. */
export const useIsMember = () => useAccount()?.user.admin === false;

export const nameOf = (user: Wire["User"]) => user.name || user.email;

const ofTheBrowser = ["token", "theme", "text-size", "notify"];

/** Drops the drafts of whoever was signed in, since the next may be someone else. */
export const forgetUser = () => forget("", ofTheBrowser);

/** Drafts outlast a sign-in that expires, but not a change of user. A link can cause one, so it is announced. */
export function useOwnDrafts() {
  const account = useAccount();
  useEffect(() => {
    if (!account?.team) return;
    const last = stored("user", "");
    if (last.get() && last.get() !== account.user.id) {
      forgetUser();
      toast(`This browser is now signed in as ${account.user.email || account.user.name}.`);
    }
    last.set(account.user.id);
  }, [account]);
}
