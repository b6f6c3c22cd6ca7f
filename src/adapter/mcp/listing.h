/* listing.h: turns the pages of `tools/list` into tools. A bad entry affects no other. */
#ifndef SL_ADAPTER_MCP_LISTING_H
#define SL_ADAPTER_MCP_LISTING_H

#include "adapter/mcp/client.h"
#include "base/table.h"

typedef struct sl_mcp_listing {
    sl_ctx cx; /* frozen; its arena holds everything below */
    SL_VEC(sl_mcp_tool) tools;
    sl_table names, cursors; /* those seen so far */
    size_t nameless_entries;
} sl_mcp_listing;

void sl_mcp_listing_init(sl_mcp_listing *listing, sl_workspace *workspace);
void sl_mcp_listing_free(sl_mcp_listing *listing);

/* Takes in the raw text of a result. *cursor is the JSON of the cursor to ask for next, or empty.
 * On failure listing->cx.error says why. */
bool sl_mcp_listing_add_page(sl_mcp_listing *listing, sl_str result, sl_str *cursor);

/* Gives each tool its path, after the last page. False: out of memory. */
bool sl_mcp_listing_spell(sl_mcp_listing *listing, const sl_mcp_settings *settings);

/* Imports the tool's schemas into its signature. */
void sl_mcp_listing_describe(sl_mcp_listing *listing, sl_mcp_tool *tool);

#endif
