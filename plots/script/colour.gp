# ---- Colours, which the data names. They are Okabe and Ito's and Paul Tol's, for colour-blind readers too.
# NAME_tint is the pale form. NAME_hatch stripes a bar: 1 rising, 2 falling, 3 both.

kernel    = 0x00563F;  kernel_tint    = 0xB8D0C9
to_gpu    = 0x0072B2;  to_gpu_tint    = 0xC2DDED
to_cpu    = 0xE69F00;  to_cpu_tint    = 0xF7DFAA
on_gpus   = 0x56B4E9;  on_gpus_tint   = 0xD5ECFA
gpu_fault = 0xCC79A7;  gpu_fault_tint = 0xF0D7E5
cpu_fault = 0x000000;  cpu_fault_tint = 0xCCCCCC
thrash    = 0xD55E00;  thrash_tint    = 0xF5D7BF
ratio     = 0x8A8F98;  ratio_tint     = 0xDCDDE0
gap       = 0xDDDDDD

time_to_gpu = to_gpu;  time_to_cpu = to_cpu;  time_on_gpus = on_gpus
moved_to_gpu = to_gpu;  on_gpu = to_gpu_tint;  moved_both_ways = 0x6A4C93
moved_to_cpu = to_cpu;  on_cpu = to_cpu_tint;  moved_between_gpus = on_gpus

series_1 = 0x332288;  series_2 = 0x44AA99;  series_3 = 0xCC6677;  series_4 = 0xDDCC77
series_5 = 0x88CCEE;  series_6 = 0x882255;  series_7 = 0x999933;  series_8 = 0xAA4499
series_9  = series_1;  series_9_hatch  = 1;  series_10 = series_2;  series_10_hatch = 1
series_11 = series_3;  series_11_hatch = 1;  series_12 = series_4;  series_12_hatch = 1

line_1 = series_1;  line_2 = series_2;  line_3 = series_3;  line_4 = 0xB8A335
line_5 = 0x4FA8D8;  line_6 = series_6;  line_7 = 0x117733;  line_8 = series_8

outlined = 0    # whether bars have a border
stripe(colour) = 0xFFFFFF
