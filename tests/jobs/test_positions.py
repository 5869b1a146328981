"""Finding position columns, and reading them in any unit, spelling and frame."""

from pathlib import Path

import numpy as np
import pytest
from astropy.coordinates import SkyCoord
from astropy.io import fits
from astropy.table import Table
from running import refusal, skytune

SKY = SkyCoord([0.5, 187.25, 300.0], [-0.5, 12.4, -80.25], unit="deg")
RA, DEC = SKY.ra.deg, SKY.dec.deg


def save(columns, **keywords):
    Table({"ra": RA, "dec": DEC}).write("plain.fits", overwrite=True)
    hdu = fits.table_to_hdu(Table(columns))
    hdu.header.update(keywords)
    hdu.writeto("t.fits", overwrite=True)


def assert_found(*options):
    done = skytune("match", "t.fits", "plain.fits", "--radius", "0.1mas", *options)
    assert "3 pairs" in done.stderr
    return done.stderr


def refused(*options):
    return refusal("match", "t.fits", "plain.fits", "--radius", 1, *options)


@pytest.mark.parametrize(
    "names",
    [
        "RA DEC",
        "RAJ2000 DEJ2000",
        "_RAJ2000 _DEJ2000",
        "RA_ICRS DE_ICRS",
        "ALPHA_J2000 DELTA_J2000",
        "coord_ra coord_dec",
    ],
)
def test_usual_names_are_found_and_printed(names):
    ra, dec = names.split()
    save({"ra_error": DEC, "pmra": DEC, ra: RA, dec: DEC})
    assert f"positions from {ra} and {dec}" in assert_found()


def test_ucds_come_before_names_and_never_pick_an_error():
    ucds = [
        "pos.eq.ra",
        "stat.error;pos.eq.ra;meta.main",
        "pos.eq.ra;meta.main",
        "POS_EQ_DEC_MAIN",
        "pos.eq.dec;arith.diff",
    ]
    save(
        {"ra": DEC, "e": DEC, "x": RA, "y": DEC, "dec": RA},
        **{f"TUCD{i + 1}": ucd for i, ucd in enumerate(ucds)},
    )
    assert "from x and y" in assert_found()


def test_an_ambiguous_choice_lists_the_candidates():
    save({"ra": RA, "dec": DEC, "RAJ2000": DEC, "DEJ2000": DEC})
    assert "t.fits: the right ascension could be ra or RAJ2000; choose with --ra1" in refused()
    assert_found("--ra1", "RA", "--dec1", "dec")


def test_units_are_honoured():
    save({"ra": SKY.ra.hour, "dec": SKY.dec.rad}, TUNIT1="hourangle", TUNIT2="rad")
    assert_found()
    save({"ra": SKY.ra.rad, "dec": SKY.dec.arcsec}, TUNIT1="deg")
    assert_found("--ra1", "ra:rad", "--dec1", "dec:arcsec")
    save({"ra": RA, "dec": DEC}, TUNIT1="km")
    assert "t.fits: column ra: unknown unit 'km'" in refused()


@pytest.mark.parametrize("separator", [":", " ", "fromunit"])
def test_sexagesimal_text(separator):
    save(
        {
            "ra": SKY.ra.to_string("hour", sep=separator, precision=8),
            "dec": SKY.dec.to_string(sep=separator, precision=8, pad=True),
        }
    )
    assert_found()


def test_sexagesimal_parts():
    hours, (sign, degrees, minutes, seconds) = SKY.ra.hms, SKY.dec.signed_dms
    parts = {
        "RAh": hours.h.astype(int),
        "RAm": hours.m.astype(int),
        "RAs": hours.s,
        "DEm": minutes,
        "DEs": seconds,
    }
    save({**parts, "DE-": np.where(sign < 0, "-", "+"), "DEd": degrees.astype(int)})
    assert_found()
    save({**parts, "d": sign * degrees})
    assert_found("--dec1", "d,DEm,DEs")
    save({**parts, "d": (sign * degrees).astype(int)})
    assert "cannot tell -0 from +0" in refused("--dec1", "d,DEm,DEs")


@pytest.mark.parametrize("block_rows", [1, 1000])
def test_a_lost_sign_is_refused_however_the_table_is_cut_up(block_rows):
    Path("t.csv").write_text("h,d,m,s\n0,-5,10,0\n0,0,0,0\n0,0,-30,0\n1,0,30,0\n")
    command = ["skymap", "t.csv", "--order=3", "--ra=h,m,s", "--dec=d,m,s"]
    message = refusal(*command, f"--set=block_rows={block_rows}")
    assert "row 4" in message
    assert "cannot tell -0 from +0" in message


def test_text_that_is_no_angle_is_named():
    save({"ra": ["1:2:3", "", "M31"], "dec": DEC})
    assert 't.fits: column ra: row 3 holds "M31"' in refused()


def test_galactic_and_fk5_are_converted_as_astropy_does():
    save({"GLON": SKY.galactic.l.deg, "GLAT": SKY.galactic.b.deg})
    # astropy defines the frame through FK4, which differs from Hipparcos's by up to 25 mas.
    assert "3 pairs" in skytune("match", "t.fits", "plain.fits", "--radius", "30mas").stderr
    save({"ra": SKY.fk5.ra.deg, "dec": SKY.fk5.dec.deg}, EQUINOX=2000.0)
    assert_found()
    assert (
        "0 pairs"
        in skytune("match", "t.fits", "plain.fits", "--radius", "1mas", "--frame1", "icrs").stderr
    )


def test_galactic_equals_erfa():
    erfa = pytest.importorskip("erfa")
    longitude, latitude = np.degrees(erfa.icrs2g(SKY.ra.rad, SKY.dec.rad))
    save({"x": longitude, "y": latitude}, TUCD1="pos.galactic.lon", TUCD2="pos.galactic.lat")
    assert_found()


@pytest.mark.parametrize(
    ("names", "keywords"),
    [
        ("ra dec", {"RADESYS": "FK4"}),
        ("ra dec", {"EQUINOX": 1950.0}),
        ("ra dec", {"RADESYS": "FK5", "EQUINOX": 1975}),
        ("RAB1950 DEB1950", {}),
    ],
)
def test_other_frames_are_never_taken_for_icrs(names, keywords):
    save(dict(zip(names.split(), [RA, DEC], strict=True)), **keywords)
    assert "can be converted" in refused()
    assert_found("--frame1", "icrs")


def test_a_frame_survives_in_the_output():
    save({"ra": RA, "dec": DEC}, RADESYS="FK4")
    skytune("match", "t.fits", "t.fits", "--radius", 1, "-o", "both.fits")
    message = refusal(
        "match", "both.fits", "plain.fits", "--radius", 1, "--ra1", "ra_2", "--dec1", "dec_2"
    )
    assert "fk4 (equinox 1950)" in message
