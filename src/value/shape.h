/* shape.h: the key sets that a context's records share. See also sl_shape_of. */
#ifndef SL_VALUE_SHAPE_H
#define SL_VALUE_SHAPE_H

#include "value/value.h"

/* The shape with the keys of both; NULL as for sl_shape_of. */
const sl_shape *sl_shape_union(sl_ctx *cx, const sl_shape *left, const sl_shape *right);

#endif
