// The loops that apply strokes, with AVX2.
#include "field/stroke_loops.h"

const karst_stroke_kernels karst_strokes_avx2 = {apply_stroke, find_range, finish_clay};
