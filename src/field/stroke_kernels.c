// The loops that apply strokes, for any processor.
#include "field/stroke_loops.h"

const karst_stroke_kernels karst_strokes_reference = {apply_stroke, find_range, finish_clay};
