/**
 * The page's one loop. It asks the service for its clock, works out the shown range from the
 * address, and hands both to the page as a frame. It makes no request while the tab is hidden or a
 * token is awaited, and keeps trying after any other failure.
 */
import { currentAddress, RELOAD_EVENT } from "./address.js";
import { ApiError, fetchStore, get } from "./api.js";
import { measureSpacing, probeSpacing, Resolution } from "./resolution.js";
import { defaultSelection, isFine, newestTime, readSelection, resolve } from "./selection.js";

/**
 * @import {Holdings, Range, ServiceEvent, Store} from "./api.js"
 * @import {Selection} from "./selection.js"
 *
 * @typedef {object} Frame
 * @property {Store} store
 * @property {URLSearchParams} address
 * @property {Selection} selection
 * @property {Range} range what the time axis shows
 * @property {Range | null} stored the part of `range` that can hold samples
 * @property {boolean} whole whether a wider range would hold no more
 * @property {boolean} live whether new samples are arriving in `range`
 * @property {number} spacing seconds between samples
 * @property {AbortSignal} signal the same from frame to frame until all that was loaded is out of
 *   date (another address, a new token, a restored connection), and then aborted
 */

const IDLE_SECONDS = 5;
const RETRY_SECONDS = 2;
/** How long after the service's tick to ask, so that frames advance by even seconds. */
const TICK_OFFSET_SECONDS = 0.3;

/** @type {(range: Range, store: Store) => Range | null} */
function storedPart(range, store) {
  if (store.first_time === null) return null;
  const start = Math.max(
    range.start,
    isFine(store) ? store.first_time : Math.floor(store.first_time),
  );
  const end = Math.min(range.end, newestTime(store));
  return start <= end ? { start, end } : null;
}

/**
 * What kind of data `counterd view` serves, whether from the file itself or from an import of it.
 * @type {(store: Store, signal: AbortSignal) => Promise<Holdings>}
 */
async function findHoldings(store, signal) {
  if (store.mode === "live") return { machine: true, trace: false, log: false };
  /** @type {[string[], ServiceEvent[]]} */
  const [names, [handOver]] = await Promise.all([
    get("label/__name__/values", {}, signal),
    get("events", { kind: "hand_over", limit: 1 }, signal),
  ]);
  const machine = names.some((name) => /^windows_(?!etw_)/.test(name));
  const trace = !machine && names.some((name) => name.startsWith("windows_etw_"));
  return { machine, trace, log: names.includes("perfmon_value"), stretch: handOver?.details };
}

/** @param {Frame} frame */
function secondsToNextFrame({ live, range, spacing, store }) {
  if (!live) return IDLE_SECONDS;
  const period = Math.min(new Resolution(range, spacing).step, IDLE_SECONDS);
  return period - (store.now % 1) + TICK_OFFSET_SECONDS;
}

export class Session {
  #controller = new AbortController();
  #timer = 0;
  #polling = false;
  #failed = false;
  #awaitingToken = false;
  /** @type {number | null} */
  #spacing = null;
  /** @type {Holdings | null} */
  #holds = null;
  #listener;

  /** @param {{onFrame(frame: Frame): void, onFailure(error: ApiError): void}} listener */
  constructor(listener) {
    this.#listener = listener;
    for (const type of ["popstate", RELOAD_EVENT]) addEventListener(type, () => this.restart());
    document.addEventListener("visibilitychange", () => {
      if (!this.#polling) this.#poll();
    });
  }

  /** Abandons the requests under way and loads everything afresh. */
  restart() {
    this.#controller.abort();
    this.#controller = new AbortController();
    this.#spacing = null;
    this.#failed = this.#awaitingToken = this.#polling = false;
    this.#poll();
  }

  async #poll() {
    clearTimeout(this.#timer);
    if (document.hidden || this.#awaitingToken) return;
    const { signal } = this.#controller;
    this.#polling = true;
    const outcome = await this.#nextFrame(signal).catch((error) => {
      if (error instanceof ApiError) return error;
      throw error;
    });
    if (signal.aborted) return;
    this.#polling = false;

    if (outcome instanceof ApiError) {
      this.#failed = true;
      this.#holds = null;
      this.#awaitingToken = outcome.needsToken;
      this.#pollIn(RETRY_SECONDS);
      this.#listener.onFailure(outcome);
    } else if (this.#failed) {
      this.restart();
    } else {
      this.#pollIn(secondsToNextFrame(outcome));
      this.#listener.onFrame(outcome);
    }
  }

  /** @param {number} seconds */
  #pollIn(seconds) {
    this.#timer = setTimeout(() => this.#poll(), seconds * 1000);
  }

  /** Asked beside the store's status, which spares a round trip. @param {Selection | null} chosen */
  #guessSpacing(chosen) {
    const isOfUse = this.#spacing === null && !this.#failed && this.#holds?.machine !== false;
    const time = chosen?.kind === "fixed" ? chosen.end : undefined;
    return isOfUse ? probeSpacing(time, this.#controller.signal).catch(() => null) : null;
  }

  /** @param {AbortSignal} signal @returns {Promise<Frame>} */
  async #nextFrame(signal) {
    const chosen = readSelection(location.search);
    const [store, guess] = await Promise.all([fetchStore(signal), this.#guessSpacing(chosen)]);
    store.holds = this.#holds ??= await findHoldings(store, signal);
    const selection = chosen ?? defaultSelection(store);
    const range = resolve(selection, store);
    const stored = storedPart(range, store);
    if (store.holds.machine) this.#spacing ??= guess;
    if (stored) this.#spacing ??= await measureSpacing(stored, store, signal).catch(() => null);
    const live = store.mode === "live" && range.end >= newestTime(store);
    const whole = range.start <= (store.first_time ?? Infinity) && range.end >= (store.last_time ?? 0);
    const [address, spacing] = [currentAddress(), this.#spacing ?? 1];
    return { store, address, selection, range, stored, whole, live, spacing, signal };
  }
}
