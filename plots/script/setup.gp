to_gpu_again  = to_gpu;   to_gpu_again_hatch  = 1
to_cpu_again  = to_cpu;   to_cpu_again_hatch  = 1
on_gpus_again = on_gpus;  on_gpus_again_hatch = exists('on_gpus_hatch') ? 3 : 1
ideal = 0x666666;  ideal_dash = '6, 6';  others = 0xC8C8C8
ink = 0x222222;  grey = 0x666666;  rule = 0xC8C8C8;  faint = 0xE6E6E6;  band = 0xEFEFEF;  white = 0xFFFFFF

# Markers, as gnuplot's point type and a size.
cpu_fault_marker = '7 0.5';  gpu_fault_marker = '13 0.8';  thrash_marker = '2 0.75';  grey_marker = '4 0.6'
line_1_marker = '7 0.75';  line_2_marker = '5 0.7';  line_3_marker = '9 0.9';  line_4_marker = '13 0.9'
line_5_marker = '11 0.9';  line_6_marker = '6 0.75';  line_7_marker = '4 0.7';  line_8_marker = '8 0.9'
ink_marker = '6 1.35'

# ---- Output. The data is read from the folder of this script, and the figure is written there.

set encoding utf8
slash = 0
do for [i = 1:strlen(ARG0)] {
    if (ARG0[i:i] eq '/') { slash = i }
}
# A leading ./ keeps gnuplot from taking a name that starts with < or | for a command.
folder = (ARG0[1:1] eq '/' ? '' : './') . (slash ? ARG0[1:slash] : '')
data = folder . name . '.dat'

# The layout stretches to any size. Its labels have a little room to spare; beyond that, text shrinks with it.
roomiest = 1.04 * 72 * (width / across < height / down ? width / across : height / down)
size = roomiest < planned_font_size ? font_size * roomiest / planned_font_size : font_size
if (size > 1.05 * roomiest) { print 'Labels may touch at this font_size; umscope plot --font-size lays them out afresh.' }
sized(weight, times) = sprintf('%s%s,%.2f', face, weight, size * times)

# The factors make text, lines and markers the same size in all three.
pen = size / 8.0
if (format eq 'svg') {
    set terminal svg size int(width * 96 + 0.5), int(height * 96 + 0.5) font sized('', 1) fontscale 96 / 72.0 \
        linewidth pen * 96 / 72 noenhanced butt background '#FFFFFF'
    marker = 1.35 * pen
}
if (format eq 'png') {
    set terminal pngcairo size int(width * dpi + 0.5), int(height * dpi + 0.5) font sized('', 1) \
        fontscale dpi / 96.0 linewidth pen * dpi / 72 noenhanced butt
    marker = pen * dpi / 72
}
if (format eq 'pdf') {
    set terminal pdfcairo size width, height font sized('', 1) fontscale 0.75 linewidth 2 * pen noenhanced butt
    marker = pen
}
if (!exists('marker')) { exit error "format must be 'svg', 'png' or 'pdf'" }
set output folder . name . '.' . format

# ---- Text and lines.

title_text   = "front font sized(' Bold', 1.4) textcolor rgb ink"
strong_text  = "front font sized(' Bold', 1) textcolor rgb ink"
inverse_text = "front font sized(' Bold', 0.9) textcolor rgb white"
warning_text = "front font sized(' Bold', 0.9) textcolor rgb thrash"
body_text    = "front font sized('', 1) textcolor rgb ink"
small_text   = "front font sized('', 0.9) textcolor rgb ink"
muted_text   = "front font sized('', 0.9) textcolor rgb grey"

axis_line  = "front nohead linewidth 0.6 linecolor rgb ink"
frame_line = "front nohead linewidth 0.5 linecolor rgb ratio"
level_line = "back nohead linewidth 0.7 linecolor rgb grey"
rule_line  = "back nohead linewidth 0.5 linecolor rgb rule"
grid_line  = "back nohead linewidth 0.5 linecolor rgb faint"

set style rectangle back fillstyle solid 1 noborder
