# ---- Colours, which the data names. NAME_tint is the pale form. NAME_hatch stripes a bar, and NAME_texture
# an area: 1 rising, 2 falling, 3 both. NAME_dash is the length of a line's dashes and gaps.

kernel    = 0x303030;  kernel_tint    = 0xDDDDDD
to_gpu    = 0x707070;  to_gpu_tint    = 0xDDDDDD
to_cpu    = 0xB4B4B4;  to_cpu_tint    = 0xE8E8E8
on_gpus   = 0x909090;  on_gpus_tint   = 0xDDDDDD;  on_gpus_hatch   = 2
gpu_fault = 0x505050;  gpu_fault_tint = 0xDDDDDD;  gpu_fault_hatch = 3
cpu_fault = 0x000000;  cpu_fault_tint = 0xDDDDDD
thrash    = 0x000000;  thrash_tint    = 0xDDDDDD
ratio     = 0x999999;  ratio_tint     = 0xDDDDDD
gap       = 0xFFFFFF

time_to_gpu = to_gpu;   time_to_cpu = 0xD4D4D4;  time_on_gpus = 0xFFFFFF
time_to_gpu_hatch = 1;  time_to_cpu_hatch = 2;   time_on_gpus_hatch = 3
moved_to_gpu = 0x000000;  on_gpu = 0xD4D4D4;  moved_both_ways = 0x484848
moved_to_cpu = 0x808080;  on_cpu = 0xF6F6F6;  moved_between_gpus = 0xA8A8A8;  on_cpu_texture = 1

series_1 = 0x555555;  series_2  = 0xFFFFFF;  series_3  = 0xBBBBBB;  series_4  = 0xFFFFFF
series_5 = 0x555555;  series_6  = 0xFFFFFF;  series_7  = 0xBBBBBB;  series_8  = 0x555555
series_9 = 0xFFFFFF;  series_10 = 0xBBBBBB;  series_11 = 0x555555;  series_12 = 0xBBBBBB
series_2_hatch = 1;  series_4_hatch = 3;   series_5_hatch = 2;   series_7_hatch = 2;  series_8_hatch = 3
series_9_hatch = 2;  series_10_hatch = 1;  series_11_hatch = 1;  series_12_hatch = 3

line_1 = 0x000000;  line_2 = 0x000000;  line_3 = 0x000000;  line_4 = 0x000000
line_5 = 0x777777;  line_6 = 0x777777;  line_7 = 0x777777;  line_8 = 0x777777
line_2_dash = '9, 5';  line_3_dash = '2, 4';  line_4_dash = '11, 4, 2, 4'
line_6_dash = '9, 5';  line_7_dash = '2, 4';  line_8_dash = '11, 4, 2, 4'

outlined = 1    # whether bars have a border
stripe(colour) = colour % 256 < 160 ? 0xFFFFFF : 0x444444
