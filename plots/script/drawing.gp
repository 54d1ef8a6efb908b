# ---- Drawing. A row of data gives a scale and its values across, the same down, and a colour.

place(scale, v) = scale ? start[scale] + step[scale] * (logarithmic[scale] ? log10(v) : v) : v
at(scale, v) = place(int(column(scale)), column(v))
setting(variable, otherwise) = exists(variable) ? value(variable) : otherwise
has(table) = strstrt(tables, table) > 0
from(table) = "data index '" . table . "' using "
least(a, b) = a < b ? a : b
most(a, b) = a > b ? a : b

# gnuplot's own fill patterns differ from one format to the next, so each stripe is drawn as a line.
spacing = 0.5
$stripes << END
END
set print $stripes append
do for [table in 'areas bars'] {
    if (!has(table)) { continue }
    hatch(colour) = setting(colour . (table eq 'bars' ? '_hatch' : '_texture'), 0)
    stats data index table using (hatch(strcol(7)) > 0) nooutput
    count = int(STATS_sum)
    if (!count) { continue }
    array left[count];  array right[count];  array top[count];  array bottom[count];  array fill[count]
    n = 0
    stats data index table using (hatch(strcol(7)) ? (n = n + 1, fill[n] = strcol(7), \
        left[n] = least(at(1, 2), at(1, 3)), right[n] = most(at(1, 2), at(1, 3)), \
        top[n] = least(at(4, 5), at(4, 6)), bottom[n] = most(at(4, 5), at(4, 6))) : 0) nooutput
    do for [n = 1:count] { do for [way = 1:2] {
        if (!(hatch(fill[n]) & way)) { continue }
        # The part of x + slope * y = k * spacing that lies in the box.
        slope = 3 - 2 * way
        low = least(slope * top[n], slope * bottom[n]);  high = most(slope * top[n], slope * bottom[n])
        do for [k = ceil((left[n] + low) / spacing):floor((right[n] + high) / spacing)] {
            x = most(left[n], k * spacing - high);  run = least(right[n], k * spacing - low) - x
            print x, slope * (k * spacing - x), run, -slope * run, stripe(value(fill[n]))
        }
    } }
    tables = tables . ' stripes'
}
set print

corners = "(at(1, 2)):(at(4, 5)):(at(1, 2)):(at(1, 3) + seam):(at(4, 6) - seam):(at(4, 5))"
filled = ":(value(strcol(7))) with boxxyerror fillstyle solid 1 noborder linecolor rgb variable, "
cap(a, b) = column(a) == column(b) ? whisker_cap : 0
only(colour) = "(strcol(5) eq '" . colour . "' ? at(1, 2) : NaN):(at(3, 4))"
dashes(pattern) = pattern eq '' ? '' : " dashtype (" . pattern . ")"
line(colour) = from('lines') . only(colour) . " with lines linecolor rgb " . colour . " linewidth " \
    . (colour eq 'others' || colour eq 'ideal' ? '0.6' : '1') . dashes(setting(colour . '_dash', '')) . ", "

parts = ''
if (has('areas')) {
    # A little overlap hides the seams between neighbours.
    parts = parts . "seam = 0.02, " . from('areas') . corners . filled
}
if (has('bars')) { parts = parts . "seam = 0, " . from('bars') . corners . filled }
if (has('stripes')) {
    parts = parts . "$stripes with vectors nohead linewidth (outlined ? 0.5 : 0.9) linecolor rgb variable, "
}
if (has('bars') && outlined) {
    parts = parts . from('bars') . corners . " with boxxyerror fillstyle empty linewidth 0.4 linecolor rgb ink, "
}
if (strstrt(lines, 'others')) { parts = parts . line('others') }
if (has('whiskers')) {
    parts = parts . from('whiskers') . "(at(1, 2)):(at(4, 5)):(at(1, 3) - at(1, 2)):(at(4, 6) - at(4, 5))" \
        . ":(value(strcol(7))) with vectors nohead linewidth 0.7 linecolor rgb variable, "
    do for [end = 0:1] {
        parts = parts . from('whiskers') . sprintf("(at(1, %d) - cap(2, 3)):(at(4, %d) - cap(5, 6))", 2 + end, 5 + end) \
            . ":(2 * cap(2, 3)):(2 * cap(5, 6)):(value(strcol(7))) with vectors nohead linewidth 0.7 linecolor rgb variable, "
    }
}
do for [colour in lines] { if (colour ne 'others') { parts = parts . line(colour) } }
do for [colour in markers] {
    shape = value(colour . '_marker')
    parts = parts . from('markers') . only(colour) . " with points linecolor rgb " . colour \
        . " linewidth 0.7 pointtype " . word(shape, 1) . " pointsize marker * " . word(shape, 2) . ", "
}

set lmargin at screen 0;  set rmargin at screen 1
set bmargin at screen 0;  set tmargin at screen 1
set xrange [0:across]
set yrange [down:0]
unset border;  unset tics;  unset key
eval 'plot ' . parts . 'NaN'
unset output
