/**
 * The service's public HTTP API, and the only module that makes requests. Addresses are relative,
 * so the page works under a proxy's prefix. Times are Unix seconds. A failed call rejects with an
 * ApiError.
 */
import { currentToken } from "./token.js";

/**
 * @typedef {Record<string, string>} Labels
 * @typedef {{metric: Labels, value: [number, string]}} Sample
 * @typedef {{metric: Labels, values: [number, string][]}} Series
 * @typedef {{start: number, end: number}} Range
 * @typedef {{mode: "live" | "view", now: number, first_time: number | null,
 *   last_time: number | null, series: number, size_bytes: number,
 *   retention: {age_seconds: number, size_bytes: number} | null,
 *   opened: {kind: string, files: string[], warnings: string[]} | null,
 *   holds: Holdings}} Store the session adds `holds`
 * @typedef {{machine: boolean, trace: boolean, log: boolean, stretch?: Range}} Holdings `stretch` is
 *   what a handed-over file is about
 * @typedef {{name: string, state: string, cause?: string | null, remedy?: string | null,
 *   interval_seconds: number, last_success: number | null, series: number}} Source
 * @typedef {{id: number, time: number, kind: string, message: string, details: any}} ServiceEvent
 */

const STATUS_TIMEOUT_MS = 8_000;
const QUERY_TIMEOUT_MS = 130_000;
const FILE_TIMEOUT_MS = 1_800_000;

export class ApiError extends Error {
  /**
   * @param {number} status the HTTP status, or 0 when nothing answered
   * @param {string} message
   * @param {string} [reason] the envelope's
   */
  constructor(status, message, reason) {
    super(message);
    this.status = status;
    this.reason = reason;
  }

  get needsToken() {
    return this.status === 401 || this.status === 403;
  }

  /** Whether a shorter range might be answered. */
  get askedTooMuch() {
    return this.reason === "over_limit";
  }
}

/**
 * @typedef {Record<string, string | number | string[] | undefined>} Parameters
 * @typedef {object} Options
 * @property {AbortSignal} [signal]
 * @property {string} [method]
 * @property {object} [json] the body; a Blob is sent as it is
 * @property {string | null} [token] instead of the current one
 * @property {number} [timeoutMs]
 */

/** @param {string} path @param {Parameters} parameters */
function addressOf(path, parameters) {
  const search = new URLSearchParams();
  for (const [name, values] of Object.entries(parameters)) {
    for (const value of [values ?? []].flat()) search.append(name, String(value));
  }
  return String(search) ? `${path}?${search}` : path;
}

/** @param {Response} response */
async function readJson(response) {
  const body = await response.json().catch(() => null);
  if (response.ok && body !== null) return body;
  const fallback = `The reply (HTTP ${response.status}) did not come from counterd's API.`;
  throw new ApiError(response.status, body?.error ?? fallback, body?.reason);
}

/**
 * @param {string} path
 * @param {Parameters} parameters
 * @param {Options} options
 * @param {(response: Response) => Promise<any>} read
 */
async function request(path, parameters, options, read = readJson) {
  const { signal, method, json, token = currentToken(), timeoutMs = QUERY_TIMEOUT_MS } = options;
  const type = json instanceof Blob ? "application/octet-stream" : "application/json";
  const headers = new Headers(json ? { "Content-Type": type } : {});
  if (token !== null) headers.set("Authorization", `Bearer ${token}`);

  const controller = new AbortController();
  const abort = () => controller.abort();
  const timer = setTimeout(abort, timeoutMs);
  signal?.addEventListener("abort", abort);
  if (signal?.aborted) abort();
  try {
    const response = await fetch(addressOf(path, parameters), {
      method,
      headers,
      body: json instanceof Blob ? json : json && JSON.stringify(json),
      cache: "no-store",
      signal: controller.signal,
    });
    return await read(response);
  } catch (error) {
    throw error instanceof ApiError ? error : new ApiError(0, "The service did not answer.");
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", abort);
  }
}

/**
 * The `data` of a route under /api/v1/.
 * @type {(route: string, parameters?: Parameters, signal?: AbortSignal) => Promise<any>}
 */
export const get = async (route, parameters = {}, signal) =>
  (await request(`api/v1/${route}`, parameters, { signal })).data;

/** @type {(route: string, parameters?: Parameters, json?: object) => Promise<any>} */
export const post = async (route, parameters = {}, json) =>
  (await request(`api/v1/${route}`, parameters, { method: "POST", json })).data;

/** @type {(route: string, parameters?: Parameters, signal?: AbortSignal) => Promise<Blob>} */
export const fetchFile = (route, parameters = {}, signal) =>
  request(`api/v1/${route}`, parameters, { signal, timeoutMs: FILE_TIMEOUT_MS }, (response) =>
    response.ok ? response.blob() : readJson(response),
  );

/** False only when the service says that it is no token of its own. @param {string} token */
export const isKnownToken = (token) =>
  request("version", {}, { token, timeoutMs: STATUS_TIMEOUT_MS }).then(
    () => true,
    (error) => error.status !== 401,
  );

/** @type {(signal: AbortSignal) => Promise<Store>} */
export const fetchStore = async (signal) =>
  (await request("api/v1/status/store", {}, { signal, timeoutMs: STATUS_TIMEOUT_MS })).data;

/** @type {(signal: AbortSignal) => Promise<Source[]>} */
export const fetchSources = (signal) => get("sources", {}, signal);

/** @type {(range: Range, limit: number, signal: AbortSignal) => Promise<ServiceEvent[]>} */
export const fetchEvents = ({ start, end }, limit, signal) =>
  get("events", { start, end, limit }, signal);

/** @type {(signal: AbortSignal) => Promise<string>} */
export const fetchVersion = async (signal) => (await request("version", {}, { signal })).version;

/** @type {(query: string, time: number, signal: AbortSignal) => Promise<Sample[]>} */
export const queryInstant = async (query, time, signal) =>
  (await get("query", { query, time }, signal)).result;

/**
 * The stored samples that a range selector matches.
 * @type {(selector: string, time: number | undefined, signal: AbortSignal) => Promise<Series[]>}
 */
export const queryRaw = async (selector, time, signal) =>
  (await get("query", { query: selector, time }, signal)).result;

/** @type {(query: string, range: Range, step: number, signal: AbortSignal) => Promise<Series[]>} */
export const queryRange = async (query, { start, end }, step, signal) =>
  (await get("query_range", { query, start, end, step }, signal)).result;
