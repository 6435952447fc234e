/** A table that sorts by any column, shows its first rows, and can be refilled under the user. */
import { MISSING } from "../core/units.js";
import { button, el, setChildren, setText } from "./dom.js";

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: Row) => string | number | null} value what is sorted, exported and by default shown
 * @property {(value: number | null) => string} [format] makes it a column of numbers
 * @property {(row: Row) => (Node | string)[]} [cell] what is shown instead
 * @property {boolean} [optional] left out on a narrow screen
 */

const MOST_ROWS_ADDED = 200;

/** @template Row */
export class DataTable {
  /** @type {Row[]} */
  #rows = [];
  #body = el("tbody");
  #more = button({ class: "link more" }, () => {
    this.#limit += MOST_ROWS_ADDED;
    this.#render();
  });
  #reversed = false;
  #columns;
  #headings;
  #order;
  #limit;
  #onRender;

  /**
   * @param {string} name for a screen reader
   * @param {Column<Row>[]} columns the first names the row
   * @param {{sortBy?: number, limit?: number, onRender?: () => void}} options
   *   without `sortBy`, rows start as given
   */
  constructor(name, columns, { sortBy, limit = MOST_ROWS_ADDED, onRender } = {}) {
    this.#onRender = onRender;
    this.#columns = columns;
    this.#order = sortBy === undefined ? null : columns[sortBy];
    this.#limit = limit;
    this.#headings = columns.map((column) => {
      const sort = button({}, () => this.#sortBy(column), column.title);
      return el("th", { scope: "col", class: classOf(column) }, sort);
    });
    const head = el("thead", {}, el("tr", {}, ...this.#headings));
    const table = el("table", { "aria-label": name }, head, this.#body);
    this.element = el("div", { class: "table", hidden: "" }, table, this.#more);
  }

  /** An empty table is hidden. @param {Row[]} rows */
  show(rows) {
    this.#rows = rows;
    this.#render();
  }

  /** The headings and every row's values, for saveCsv. */
  cells() {
    const values = this.#sorted().map((row) => this.#columns.map(({ value }) => value(row)));
    return [this.#columns.map(({ title }) => title), ...values];
  }

  /** @param {Column<Row>} column */
  #sortBy(column) {
    this.#reversed = column === this.#order && !this.#reversed;
    this.#order = column;
    this.#render();
  }

  #descending() {
    return Boolean(this.#order?.format) !== this.#reversed;
  }

  #sorted() {
    if (!this.#order) return this.#rows;
    const { value } = this.#order;
    const sign = this.#descending() ? -1 : 1;
    return [...this.#rows].sort((first, second) => {
      const [a, b] = [value(first), value(second)];
      if (a === null || b === null) return Number(a === null) - Number(b === null);
      return sign * (typeof a === "number" ? a - Number(b) : a.localeCompare(String(b)));
    });
  }

  #render() {
    const listed = this.#sorted().slice(0, this.#limit);
    // Cell by cell, so that a link keeps the focus while the figures beside it change.
    while (this.#body.rows.length > listed.length) this.#body.deleteRow(-1);
    listed.forEach((row, index) => {
      const { cells } = this.#body.rows[index] ?? this.#addRow();
      this.#columns.forEach((column, at) => setChildren(cells[at], contentOf(column, row)));
    });
    const direction = this.#descending() ? "descending" : "ascending";
    this.#headings.forEach((heading, at) =>
      heading.setAttribute("aria-sort", this.#columns[at] === this.#order ? direction : "none"),
    );
    const rest = this.#rows.length - listed.length;
    setText(
      this.#more,
      `Show ${rest > MOST_ROWS_ADDED ? `${MOST_ROWS_ADDED} of ` : ""}${rest} more`,
    );
    this.#more.hidden = rest === 0;
    this.element.hidden = listed.length === 0;
    this.#onRender?.();
  }

  #addRow() {
    const cells = this.#columns.map((column, at) =>
      at === 0 ? el("th", { scope: "row" }) : el("td", { class: classOf(column) }),
    );
    return this.#body.appendChild(el("tr", {}, ...cells));
  }
}

/** A table whose columns depend on its rows. It keeps its order while they stay the same. @template Row */
export class VaryingTable {
  element = el("div");
  /** @type {DataTable<Row> | null} */
  #table = null;
  #titles = "";
  #name;
  #limit;

  /** @param {string} name @param {number} [limit] */
  constructor(name, limit) {
    this.#name = name;
    this.#limit = limit;
  }

  /** @param {Column<Row>[]} columns @param {Row[]} rows */
  show(columns, rows) {
    const titles = JSON.stringify(columns.map(({ title, optional }) => [title, optional]));
    if (!this.#table || titles !== this.#titles) {
      this.#titles = titles;
      this.#table = new DataTable(this.#name, columns, { limit: this.#limit });
      this.element.replaceChildren(this.#table.element);
    }
    this.#table.show(rows);
  }

  cells() {
    return this.#table?.cells() ?? [];
  }
}

/** @param {Column<any>} column */
function classOf({ format, optional }) {
  return [format && "number", optional && "optional"].filter(Boolean).join(" ");
}

/** @template Row @param {Column<Row>} column @param {Row} row */
function contentOf({ value, format, cell }, row) {
  if (cell) return cell(row).map((part) => (typeof part === "string" ? new Text(part) : part));
  const shown = value(row);
  if (shown === null) return [new Text(MISSING)];
  return [format ? new Text(format(Number(shown))) : el("bdi", {}, String(shown))];
}
