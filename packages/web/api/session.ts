import { createContext, useContext } from "react";
import type { z } from "zod";
import type { SessionAnswer } from "#api/http/session";
import { mayCall, type Operation, send } from "./client.js";

export type Session = NonNullable<z.output<typeof SessionAnswer>["session"]>;

export const SESSION_KEY = ["session"];
export const SessionContext = createContext<Session | null>(null);

export async function callSession(method: "GET" | "POST" | "DELETE", apiKey?: string): Promise<Session | null> {
  const response = await send(method, "v1/session", apiKey === undefined ? undefined : { apiKey });
  const { session }: z.output<typeof SessionAnswer> = await response.json();
  return session;
}

export function useSession(): Session {
  const session = useContext(SessionContext);
  if (session === null) throw new Error("This page is shown only to someone who has signed in.");
  return session;
}

/** What a key's role can't do is not offered. */
export function useMay(name: Operation): boolean {
  return mayCall(useSession().role, name);
}
