/* listing.h: turns the pages of `tools/list` into tools. A bad entry affects no other. */
#ifndef SL_ADAPTER_MCP_LISTING_H
#define SL_ADAPTER_MCP_LISTING_H

#include "adapter/mcp/client.h"
#include "base/table.h"
#include "value/digest.h"

typedef struct sl_mcp_listing {
    sl_ctx cx; /* frozen; its arena holds everything below */
    SL_VEC(sl_mcp_tool) tools;
    sl_table names, cursors; /* those seen so far */
    size_t nameless_entries;
    sl_digest digest;             /* of the entries */
    struct sl_mcp_listing *older; /* its owner's */
} sl_mcp_listing;

/* NULL if there is no memory. The second also frees those that are older, and accepts NULL. */
sl_mcp_listing *sl_mcp_listing_new(sl_workspace *workspace);
void sl_mcp_listing_free(sl_mcp_listing *listing);

bool sl_mcp_listings_are_equal(const sl_mcp_listing *one, const sl_mcp_listing *other);

/* Takes in the raw text of a result. *cursor is the JSON of the cursor to ask for next, or empty.
 * On failure listing->cx.error says why. */
bool sl_mcp_listing_add_page(sl_mcp_listing *listing, sl_str result, sl_str *cursor);

/* Gives each tool its path, after the last page. False: out of memory. */
bool sl_mcp_listing_spell(sl_mcp_listing *listing, const sl_mcp_settings *settings);

/* An adapter's `describe`, for a tool of a listing. */
void sl_mcp_describe(sl_tool *described);

#endif
